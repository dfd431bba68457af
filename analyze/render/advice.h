/* The report as advice, for a terminal. */
#ifndef ANALYZE_RENDER_ADVICE_H
#define ANALYZE_RENDER_ADVICE_H

#include "analyze/report.h"

#include <stdio.h>

struct advice_style {
    size_t width;
    size_t limit; /* how many targets to show for each point; 0 is as many as fit one screen */
    bool colour;
};

void advice_print(FILE *out, const struct report *report, struct advice_style style);

#endif
