/* Replays a trace's raw events into a profile. */
#ifndef ANALYZE_REPLAY_H
#define ANALYZE_REPLAY_H

#include "analyze/profile.h"

#include <stdio.h>

struct damage {
    int64_t gaps;    /* places where some of the trace is missing */
    bool unfinished; /* it has no end record */
};

/* Adds the trace, or the traces joined end to end, to the profile. With `dump`, also writes every record
 * there as a JSON line. The message of a failure is written to follow the file's name. */
bool replay(FILE *stream, struct profile *profile, FILE *dump, struct damage *damage, struct error *error);

#endif
