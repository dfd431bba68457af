/* Watches samples and waits for the targets that the user allows, and offers them to the planner. */
#ifndef RECORD_SCOUT_H
#define RECORD_SCOUT_H

#include "record/options.h"
#include "record/planner.h"
#include "record/targets.h"

struct scouted_thread {
    uint32_t last_owner; /* the line that it was last seen on */
    int64_t met_at;      /* when it last waited for another thread, or woke one */
};

struct scout {
    const struct options *options;
    struct planner *planner;
    struct targets targets;
    VEC(uint8_t) wanted; /* by target, once that is known */
    bool *patterns_seen; /* by --target */
    VEC(struct scouted_thread) threads;
};

void scout_init(struct scout *scout, const struct options *options, const struct catalog *catalog,
                struct planner *planner);
void scout_deinit(struct scout *scout);

void scout_sample(struct scout *scout, const struct trace_sample *sample);
void scout_wait(struct scout *scout, const struct trace_wait *wait);

#endif
