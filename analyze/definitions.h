/* Resolves the ids of one trace into the profile's targets and points, which all pooled traces share. */
#ifndef ANALYZE_DEFINITIONS_H
#define ANALYZE_DEFINITIONS_H

#include "analyze/profile.h"

/* All that is kept of a definition. */
struct definition {
    uint32_t value; /* a file's path, a function's name, a point, or the target that a location or stack
                       belongs to */
};

/* Zero it, and set the profile. */
struct definitions {
    struct profile *profile;
    struct interner keys; /* a type and an id; a trace's ids are never used as sizes */
    VEC(struct definition) all;
};

/* Forgets every id, leaving it ready for another trace. */
void definitions_deinit(struct definitions *definitions);

/* Ignores records that define nothing. */
void definitions_add(struct definitions *definitions, const struct trace_record *record);

/* Zeroed for an id that was never defined. */
struct definition definitions_find(const struct definitions *definitions, enum trace_type type, int64_t id);

#endif
