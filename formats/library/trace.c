/* The reader, with the definitions that it has passed. */
#include "formats/base/intern.h"
#include "formats/library/public.h"
#include "formats/trace/reader.h"

#include <errno.h>
#include <string.h>

struct cork_trace {
    FILE *stream, *own_stream;
    struct trace_reader *reader;
    struct budget budget;
    struct cork_record current;
    struct error error;
    bool has_failed, is_over, is_damaged, awaits_end;

    /* Of the trace that is being read; a file may hold several. */
    struct interner texts, keys; /* a key is a type and an id */
    VEC(struct cork_record) definitions;
    uint32_t id; /* a text */
    int64_t next_frame;
};

struct cork_trace *cork_trace_open_stream(FILE *stream) {
    struct cork_trace *trace = calloc(1, sizeof *trace);
    if (trace) trace->stream = stream;
    return trace;
}

struct cork_trace *cork_trace_open(const char *path) {
    struct cork_trace *trace = cork_trace_open_stream(NULL);
    if (!trace) return NULL;
    trace->stream = trace->own_stream = fopen(path, "rbe");
    trace->has_failed = !trace->stream;
    if (trace->has_failed) error_set(&trace->error, "cannot be opened: %s", strerror(errno));
    return trace;
}

static void forget_definitions(struct cork_trace *trace) {
    interner_deinit(&trace->texts);
    interner_deinit(&trace->keys);
    vec_deinit(&trace->definitions);
}

void cork_trace_close(struct cork_trace *trace) {
    if (!trace) return;
    forget_definitions(trace);
    if (trace->reader) trace_reader_destroy(trace->reader);
    if (trace->own_stream) fclose(trace->own_stream);
    free(trace);
}

const struct cork_record *cork_trace_find(const struct cork_trace *trace, enum cork_record_type type,
                                          int64_t id) {
    int64_t key[] = {type, id};
    uint32_t index = trace && !trace->has_failed ? intern_find(&trace->keys, key, sizeof key) : 0;
    return index ? &trace->definitions.items[index] : NULL;
}

static void define(struct cork_trace *trace, const char *link) {
    struct cork_record copy = trace->current;
    enum cork_record_type type = cork_record_type_of(&copy);
    int64_t key[] = {type, cork_record_number(&copy, "id")},
            linked = link ? cork_record_number(&copy, link) : 0;
    /* A link leads only to an earlier definition, and never changes, so there can be no loop. */
    if (!key[1] || (link && cork_trace_find(trace, type, key[1])) ||
        (linked && !cork_trace_find(trace, type, linked)))
        return;
    const struct record_schema *schema = &trace_schema[copy.record.type];
    for (const struct field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const char **text = &FIELD_IN(copy.record.fields, field, const char *);
        if (field->form == FIELD_TEXT) *text = interned_key(&trace->texts, intern_text(&trace->texts, *text));
    }
    *vec_at(&trace->definitions, intern(&trace->keys, key, sizeof key)) = copy;
}

static void take_frame(struct cork_trace *trace, const struct trace_frame *frame) {
    if (!trace->id || intern_find_text(&trace->texts, frame->trace) != trace->id ||
        frame->number < trace->next_frame) {
        trace->is_damaged |= trace->awaits_end;
        forget_definitions(trace);
        trace->id = intern_text(&trace->texts, frame->trace);
        trace->next_frame = 0;
        trace->awaits_end = true;
    }
    trace->is_damaged |= frame->number != trace->next_frame;
    trace->next_frame = frame->number + 1;
}

static void take(struct cork_trace *trace) {
    switch (trace->current.record.type) {
    case TRACE_FRAME: take_frame(trace, &trace->current.record.frame); break;
    case TRACE_END: trace->awaits_end = false; break;
    case TRACE_STACK: define(trace, "caller"); break;
    case TRACE_LOCATION: define(trace, "inlined_into"); break;
    case TRACE_SCOPE: define(trace, "parent"); break;
    case TRACE_THREAD:
    case TRACE_MODULE:
    case TRACE_FILE:
    case TRACE_FUNCTION:
    case TRACE_POINT:
    case TRACE_TARGET: define(trace, NULL); break;
    default: break;
    }
}

static void read_one(struct cork_trace *trace) {
    if (!trace->reader) trace->reader = trace_reader_create(trace->stream);
    enum trace_read result;
    while ((result = trace_read(trace->reader, &trace->current.record, &trace->error)) == TRACE_READ_GAP)
        trace->is_damaged = true;
    if (result == TRACE_READ_RECORD) take(trace);
    trace->is_over = result == TRACE_READ_END;
    trace->has_failed = result == TRACE_READ_FAILED;
}

const struct cork_record *cork_trace_next(struct cork_trace *trace) {
    if (!trace || trace->has_failed || trace->is_over) return NULL;
    jmp_buf rescue;
    budget = trace->budget;
    out_of_memory = &rescue;
    if (setjmp(rescue)) {
        trace->has_failed = true;
        error_set(&trace->error, "needs more memory than there is");
    } else {
        read_one(trace);
    }
    out_of_memory = NULL;
    trace->budget = budget;
    return trace->has_failed || trace->is_over ? NULL : &trace->current;
}

const char *cork_trace_error(const struct cork_trace *trace) {
    return !trace ? "cannot be opened: there is no memory" : trace->has_failed ? trace->error.message : NULL;
}

int cork_trace_is_whole(const struct cork_trace *trace) {
    return trace && trace->is_over && !trace->is_damaged && !trace->awaits_end;
}
