#include "formats/json.h"

#include "formats/base/text.h"
#include "formats/trace/schema.h"

#include <inttypes.h>

static void write_text(FILE *out, const char *text) {
    AUTO_FREE char *valid = text_as_utf8(text);
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)valid; *at; at++) {
        bool high_control = at[0] == 0xc2 && at[1] < 0xa0; /* terminals obey these too */
        if (high_control) at++;
        if (high_control || *at < 0x20 || *at == 0x7f)
            fprintf(out, "\\u%04x", *at);
        else if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else
            fputc(*at, out);
    }
    fputc('"', out);
}

static void write_value(FILE *out, const struct trace_record *record, const struct field *field) {
    if (field->form == FIELD_TEXT) {
        write_text(out, FIELD_IN(record->fields, field, const char *));
    } else if (field->form == FIELD_TEXTS) {
        struct trace_texts texts = FIELD_IN(record->fields, field, struct trace_texts);
        fputc('[', out);
        for (size_t i = 0; i < texts.count; i++) {
            if (i) fputc(',', out);
            write_text(out, texts.items[i]);
        }
        fputc(']', out);
    } else {
        int64_t number = FIELD_IN(record->fields, field, int64_t);
        if ((uint64_t)number < field->value_count)
            fprintf(out, "\"%s\"", field->value_names[number]);
        else if (field->form == FIELD_WIDE)
            fprintf(out, "%" PRIu64, (uint64_t)number);
        else
            fprintf(out, "%" PRId64, number);
    }
}

void json_write_record(FILE *out, const struct trace_record *record, const char *name) {
    const struct record_schema *schema = &trace_schema[record->type];
    fprintf(out, "{\"type\":\"%s\"", schema->name);
    for (size_t i = 0; i < schema->field_count; i++) {
        fprintf(out, ",\"%s\":", schema->fields[i].name);
        write_value(out, record, &schema->fields[i]);
    }
    if (name) {
        fputs(",\"name\":", out);
        write_text(out, name);
    }
    fputs("}\n", out);
}
