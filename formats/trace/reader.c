#include "formats/trace/reader.h"

#include "formats/trace/extent.h"
#include "formats/trace/schema.h"
#include "formats/trace/unzip.h"

#include <inttypes.h>
#include <msgpack.h>
#include <string.h>

struct column {
    const struct field *field;
    const msgpack_object *cells;
};

struct trace_reader {
    struct unzip *unzip;
    byte_vec bytes;
    size_t used;
    bool seen_frame, seen_bytes;
    int64_t base_time;
    msgpack_unpacked unpacked;

    /* The batch being handed out: the last event, and the columns that vary. */
    struct trace_record event;
    struct column columns[TRACE_MAX_COLUMNS];
    size_t column_count, row, rows;
};

struct trace_reader *trace_reader_create(FILE *stream) {
    struct trace_reader *reader = must_alloc(sizeof *reader);
    reader->unzip = unzip_create(stream);
    msgpack_unpacked_init(&reader->unpacked);
    return reader;
}

void trace_reader_destroy(struct trace_reader *reader) {
    msgpack_unpacked_destroy(&reader->unpacked);
    unzip_destroy(reader->unzip);
    vec_deinit(&reader->bytes);
    free(reader);
}

static bool is_text(const msgpack_object *value, const char *text) {
    return value->type == MSGPACK_OBJECT_STR && value->via.str.size == strlen(text) &&
           !memcmp(value->via.str.ptr, text, value->via.str.size);
}

static const msgpack_object *member(const msgpack_object *map, const char *key) {
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (is_text(&map->via.map.ptr[i].key, key)) return &map->via.map.ptr[i].val;
    return NULL;
}

/* Stores `base + value` in the field. */
static bool decode_number(const msgpack_object *value, int64_t base, const struct field *field,
                          struct trace_record *record) {
    if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER && value->type != MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return false;
    int64_t number = (int64_t)((uint64_t)base + value->via.u64);
    FIELD_IN(record->fields, field, int64_t) = number;
    return field->form == FIELD_WIDE || (number > -TRACE_MAX_MAGNITUDE && number < TRACE_MAX_MAGNITUDE);
}

static bool decode_text(msgpack_zone *zone, const msgpack_object *value, const char **text) {
    if (value->type != MSGPACK_OBJECT_STR) return false;
    char *copy = msgpack_zone_malloc(zone, value->via.str.size + 1);
    if (!copy) return false;
    if (value->via.str.size) memcpy(copy, value->via.str.ptr, value->via.str.size);
    copy[value->via.str.size] = '\0';
    *text = copy;
    return true;
}

static bool decode_texts(msgpack_zone *zone, const msgpack_object *value, struct trace_texts *texts) {
    if (value->type != MSGPACK_OBJECT_ARRAY) return false;
    const char **items = msgpack_zone_malloc(zone, (value->via.array.size + 1) * sizeof *items);
    if (!items) return false;
    for (uint32_t i = 0; i < value->via.array.size; i++)
        if (!decode_text(zone, &value->via.array.ptr[i], &items[i])) return false;
    *texts = (struct trace_texts){items, value->via.array.size};
    return true;
}

static bool add_column(struct trace_reader *reader, const struct field *field,
                       const msgpack_object_array *cells, struct trace_record *record) {
    if (reader->column_count && cells->size != reader->rows) return false;
    reader->rows = cells->size;
    reader->columns[reader->column_count++] = (struct column){field, cells->ptr};
    if (field->form == FIELD_TIME) FIELD_IN(record->fields, field, int64_t) = reader->base_time;
    return true;
}

static bool decode_field(struct trace_reader *reader, const struct field *field,
                         struct trace_record *record) {
    const msgpack_object *value = member(&reader->unpacked.data, field->name);
    msgpack_zone *zone = reader->unpacked.zone;
    if (field->form == FIELD_TEXT) FIELD_IN(record->fields, field, const char *) = "";
    if (!value) return true;
    if (field->form == FIELD_TEXT)
        return decode_text(zone, value, &FIELD_IN(record->fields, field, const char *));
    if (field->form == FIELD_TEXTS)
        return decode_texts(zone, value, &FIELD_IN(record->fields, field, struct trace_texts));
    if (is_event(record->type) && value->type == MSGPACK_OBJECT_ARRAY)
        return add_column(reader, field, &value->via.array, record);
    return decode_number(value, 0, field, record);
}

static enum trace_read next_event(struct trace_reader *reader, struct trace_record *record) {
    for (size_t i = 0; i < reader->column_count; i++) {
        const struct field *field = reader->columns[i].field;
        bool differences = field->form == FIELD_TIME || field->form == FIELD_CREDIT;
        int64_t base = differences ? FIELD_IN(reader->event.fields, field, int64_t) : 0;
        if (decode_number(&reader->columns[i].cells[reader->row], base, field, &reader->event)) continue;
        reader->rows = 0;
        return TRACE_READ_GAP;
    }
    reader->row++;
    *record = reader->event;
    return TRACE_READ_RECORD;
}

static enum trace_read at_end(const struct trace_reader *reader, struct error *error) {
    if (reader->seen_frame) return TRACE_READ_END;
    error_set(error, "%s; record one with: cork-record -- COMMAND",
              reader->seen_bytes ? "is not a Cork trace" : "is empty, so it is not a Cork trace");
    return TRACE_READ_FAILED;
}

/* Leaves the next whole msgpack value in reader->unpacked. */
static enum trace_read next_value(struct trace_reader *reader, struct error *error) {
    for (;;) {
        size_t size = 0, left = reader->bytes.count - reader->used;
        const char *bytes = left ? reader->bytes.items + reader->used : "";
        enum extent extent = msgpack_extent(bytes, left, &size);
        if (extent == EXTENT_WHOLE) {
            reader->used += size;
            bool unpacked =
                msgpack_unpack_next(&reader->unpacked, bytes, size, NULL) == MSGPACK_UNPACK_SUCCESS;
            return unpacked ? TRACE_READ_RECORD : TRACE_READ_GAP;
        }
        if (extent != EXTENT_PARTIAL && !reader->seen_frame) return at_end(reader, error);
        if (extent == EXTENT_TOO_LARGE) {
            error_set(error,
                      "holds a record past Cork's limits (%d MiB, %d values, %d levels); record it again",
                      TRACE_MAX_RECORD_BYTES >> 20, TRACE_MAX_RECORD_VALUES, TRACE_MAX_NESTING);
            return TRACE_READ_FAILED;
        }
        bytes_drop_front(&reader->bytes, reader->used);
        reader->used = 0;
        enum unzip_result result =
            extent == EXTENT_MALFORMED ? UNZIP_DAMAGED : unzip_next(reader->unzip, &reader->bytes, error);
        if (result == UNZIP_FAILED) return TRACE_READ_FAILED;
        if (result == UNZIP_END && !left) return at_end(reader, error);
        reader->seen_bytes = true;
        if (result == UNZIP_MORE) continue;
        reader->bytes.count = 0;
        return TRACE_READ_GAP;
    }
}

static enum trace_type type_of(const msgpack_object *value) {
    const msgpack_object *name = member(value, "type");
    enum trace_type type = name ? TRACE_FRAME : TRACE_TYPES;
    while (type < TRACE_TYPES && !is_text(name, trace_schema[type].name)) type++;
    return type;
}

static bool decode_record(struct trace_reader *reader, enum trace_type type, struct trace_record *record) {
    memset(record, 0, sizeof *record);
    record->type = type;
    reader->column_count = reader->row = reader->rows = 0;
    for (size_t i = 0; i < trace_schema[type].field_count; i++) {
        if (decode_field(reader, &trace_schema[type].fields[i], record)) continue;
        reader->rows = 0;
        return false;
    }
    return true;
}

static bool can_read(const struct trace_header *header, struct error *error) {
    if (strcmp(header->magic, TRACE_MAGIC) != 0)
        return fail(error, "is not a Cork trace; name one that cork-record wrote");
    if (header->oldest_reader <= TRACE_VERSION) return true;
    return fail(error, "has trace format %" PRId64 ", and this Cork reads format %d; install a newer Cork",
                header->version, TRACE_VERSION);
}

enum trace_read trace_read(struct trace_reader *reader, struct trace_record *record, struct error *error) {
    while (reader->row >= reader->rows) {
        enum trace_read result = next_value(reader, error);
        if (result != TRACE_READ_RECORD) return result;
        enum trace_type type = type_of(&reader->unpacked.data);
        if (type != TRACE_FRAME && !reader->seen_frame) return at_end(reader, error);
        if (type == TRACE_TYPES) continue;
        if (!decode_record(reader, type, is_event(type) ? &reader->event : record)) return TRACE_READ_GAP;
        if (type == TRACE_HEADER && !can_read(&record->header, error)) return TRACE_READ_FAILED;
        if (type == TRACE_FRAME) {
            reader->seen_frame = true;
            reader->base_time = record->frame.base_time;
        }
        if (!is_event(type)) return TRACE_READ_RECORD;
    }
    return next_event(reader, record);
}
