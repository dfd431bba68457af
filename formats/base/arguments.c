#include "formats/base/arguments.h"

#include "formats/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool refuse_unknown(const struct command_line *line, const char *word, struct error *error) {
    AUTO_FREE char *name = must_copy(word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    struct spelling spelling = {.word = name};
    for (size_t i = 0; i < line->spec_count; i++) spelling_offer(&spelling, line->specs[i].name);
    if (spelling.best) return fail(error, "unknown option '%s'; did you mean --%s?", word, spelling.best);
    return fail(error, "unknown option '%s'; %s --help lists the options", word, line->program);
}

static bool names(const struct option_spec *spec, const char *word) {
    if (word[1] != '-') return word[1] == spec->letter;
    size_t length = strcspn(word + 2, "=");
    return length == strlen(spec->name) && !strncmp(word + 2, spec->name, length);
}

/* Handles the option at **cursor, and leaves *cursor on the last word that it used. */
static bool parse_option(const struct command_line *line, char ***cursor, void *options,
                         struct error *error) {
    const char *word = **cursor;
    size_t index = 0;
    while (index < line->spec_count && !names(&line->specs[index], word)) index++;
    if (index == line->spec_count) return refuse_unknown(line, word, error);
    const struct option_spec *spec = &line->specs[index];

    const char *value = NULL, *equals = strchr(word, '=');
    if (word[1] == '-' && equals) value = equals + 1;
    if (word[1] != '-' && word[2]) value = word + 2;
    if (value && !spec->value) {
        if (word[1] != '-') return refuse_unknown(line, word, error);
        return fail(error, "--%s takes no value; leave out '=%s'", spec->name, value);
    }
    if (spec->value && !value && (*cursor)[1] && strcmp((*cursor)[1], "--") != 0) value = *++*cursor;
    if (spec->value && (!value || !*value))
        return fail(error, "--%s needs a value; write --%s %s", spec->name, spec->name, spec->value);

    struct error expected;
    if (line->accept(options, index, value, &expected)) return true;
    return fail(error, "--%s cannot be '%s'; give %s", spec->name, value, expected.message);
}

bool command_line_parse(const struct command_line *line, char **argv, void *options, text_vec *operands,
                        struct error *error) {
    bool more_options = true;
    for (char **cursor = argv + 1; *cursor; cursor++) {
        if (more_options && !strcmp(*cursor, "--")) {
            more_options = false;
        } else if (more_options && (*cursor)[0] == '-' && (*cursor)[1]) {
            if (!parse_option(line, &cursor, options, error)) return false;
        } else {
            vec_push(operands, *cursor);
            if (line->operand_ends_options) more_options = false;
        }
    }
    return true;
}

void command_line_print_options(const struct command_line *line, FILE *out) {
    for (size_t i = 0; i < line->spec_count; i++) {
        const struct option_spec *spec = &line->specs[i];
        AUTO_FREE char *usage = must_format("--%s %s", spec->name, spec->value ? spec->value : "");
        if (spec->letter)
            fprintf(out, "  -%c, %-22s %s\n", spec->letter, usage, spec->help);
        else
            fprintf(out, "      %-22s %s\n", usage, spec->help);
    }
}

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, struct error *error) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (!errno && end != text && !*end && *value >= low && *value <= high) return true;
    return fail(error, "a whole number from %" PRId64 " to %" PRId64, low, high);
}

bool parse_quantity(const char *text, struct quantity_unit unit, double low, double high, int64_t *amount,
                    struct error *error) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= low && value <= high))
        return fail(error, "a number of %s from %g to %.0f", unit.name, low, high);
    *amount = llround(value * (double)unit.size);
    return true;
}
