/* Shows on a terminal how far a long replay has come. */
#ifndef ANALYZE_PROGRESS_BAR_H
#define ANALYZE_PROGRESS_BAR_H

#include "formats/base/basics.h"

#include <stdio.h>

struct progress_bar {
    int64_t size;             /* of the input, or 0 if that is not known */
    int64_t read_before, due; /* INT64_MAX for never */
    bool is_shown;
};

/* It stays hidden unless `wanted`, standard error is a terminal, and the work takes a while. */
void progress_bar_init(struct progress_bar *bar, FILE *input, bool wanted);
void progress_bar_step(struct progress_bar *bar);
void progress_bar_hide(struct progress_bar *bar);

#endif
