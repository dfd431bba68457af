/* A record's fields, by name. */
#include "formats/library/public.h"

#include <string.h>

#define PUBLIC_TYPE(TYPE, name) [TRACE_##TYPE] = CORK_TRACE_##TYPE,

enum cork_record_type cork_record_type_of(const struct cork_record *record) {
    static const enum cork_record_type types[] = {TRACE_PLAIN_RECORDS(PUBLIC_TYPE)
                                                      TRACE_EVENT_RECORDS(PUBLIC_TYPE)};
    return record ? types[record->record.type] : CORK_TRACE_UNKNOWN;
}

static const struct field *field_named(const struct cork_record *record, const char *name) {
    const struct record_schema *schema = record ? &trace_schema[record->record.type] : NULL;
    for (size_t i = 0; schema && i < schema->field_count; i++)
        if (!strcmp(schema->fields[i].name, name)) return &schema->fields[i];
    return NULL;
}

int64_t cork_record_number(const struct cork_record *record, const char *name) {
    const struct field *field = field_named(record, name);
    bool is_number = field && field->form != FIELD_TEXT && field->form != FIELD_TEXTS;
    return is_number ? FIELD_IN(record->record.fields, field, int64_t) : 0;
}

const char *cork_record_text(const struct cork_record *record, const char *name) {
    const struct field *field = field_named(record, name);
    return field && field->form == FIELD_TEXT ? FIELD_IN(record->record.fields, field, const char *) : "";
}

const char *cork_record_item(const struct cork_record *record, const char *name, size_t index) {
    const struct field *field = field_named(record, name);
    if (!field || field->form != FIELD_TEXTS) return NULL;
    struct trace_texts texts = FIELD_IN(record->record.fields, field, struct trace_texts);
    return index < texts.count ? texts.items[index] : NULL;
}
