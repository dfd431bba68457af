/* Command lines. One table drives parsing, --help and the messages for mistakes. */
#ifndef FORMATS_BASE_ARGUMENTS_H
#define FORMATS_BASE_ARGUMENTS_H

#include "formats/base/vec.h"

#include <stdio.h>

struct option_spec {
    const char *name;  /* without the dashes */
    char letter;       /* or 0 */
    const char *value; /* what --help calls the value; NULL for a flag */
    const char *help;
};

struct command_line {
    const char *program;
    const struct option_spec *specs;
    size_t spec_count;
    bool operand_ends_options; /* what follows belongs to another command */

    /* Called for each option, with its index in `specs`. On failure `error` says what the option takes. */
    bool (*accept)(void *options, size_t index, const char *value, struct error *error);
};

bool command_line_parse(const struct command_line *line, char **argv, void *options, text_vec *operands,
                        struct error *error);
void command_line_print_options(const struct command_line *line, FILE *out);

/* These fail with what was expected, for `accept`. */
bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *value, struct error *error);

struct quantity_unit {
    const char *name;
    int64_t size;
};
#define IN_SECONDS ((struct quantity_unit){"seconds", SECOND})
#define IN_MILLISECONDS ((struct quantity_unit){"milliseconds", MILLISECOND})
#define IN_MEGABYTES ((struct quantity_unit){"megabytes", 1000000})

bool parse_quantity(const char *text, struct quantity_unit unit, double low, double high, int64_t *amount,
                    struct error *error);

#endif
