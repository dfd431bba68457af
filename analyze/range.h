/* The part of a trace that --from and --to choose. */
#ifndef ANALYZE_RANGE_H
#define ANALYZE_RANGE_H

#include "analyze/estimate/meter.h"
#include "analyze/options.h"

/* If either names an event, this reads the stream to find it, and rewinds. One that cannot be rewound is
 * first copied to a temporary file, which is left in *copy for the caller to read and close. The message of a
 * failure is written to follow the file's name. */
bool range_find(const struct options *options, FILE *stream, FILE **copy, struct window *range,
                struct error *error);

#endif
