/* cork-analyze's command line. */
#ifndef ANALYZE_OPTIONS_H
#define ANALYZE_OPTIONS_H

#include "formats/base/vec.h"

#include <stdio.h>

#define PROGRAM "cork-analyze"

struct options {
    text_vec traces;
    const char *csv, *gnuplot, *redact, *point; /* or NULL */
    int64_t limit;                              /* or 0 */
    bool dump, check, help, version;
};

bool options_init(struct options *options, char **argv, struct error *error);
void options_deinit(struct options *options);
void options_print_help(FILE *out);

#endif
