/* Phrases that more than one output uses. Each is for the caller to free. */
#ifndef ANALYZE_RENDER_WORDING_H
#define ANALYZE_RENDER_WORDING_H

#include "analyze/report.h"

/* "less time per request", or with `worse`, "more time per request". */
char *wording_gain_unit(const struct section *section, bool worse);

/* "29% (27–31)". With `negated`, a loss is given as a positive size. */
char *wording_interval(struct interval gain_pct, bool negated);

/* "12,345" or "0.0123". */
char *wording_number(double value);

#endif
