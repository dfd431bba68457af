/* How much longer a program must be recorded for its ranking to be settled. */
#ifndef ANALYZE_OUTLOOK_H
#define ANALYZE_OUTLOOK_H

#include "analyze/report.h"

/* As a multiple of the time recorded so far: 1 if it is settled, and NAN if there is nothing to go by. */
double outlook_factor(const struct section *section);

/* If no line is known to help, and each has too little time for its gain to stand out from the noise: the
 * most that any could gain. Otherwise NAN. */
double outlook_flat_pct(const struct section *section);

#endif
