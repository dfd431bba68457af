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

/* "p50 1.2 ms, p90 3.4 ms, p99 5.6 ms". */
char *wording_percentiles_ms(const struct histogram *latencies);

/* "app.c:7 60%, app.c:9 25%", with whole paths or without. */
char *wording_waker_lines(const struct finding *finding, bool whole_paths);

#endif
