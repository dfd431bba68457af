/* Runs experiments: tells the agents the plan, slice by slice, and measures enough to choose the next one. */
#ifndef RECORD_EXPERIMENTER_H
#define RECORD_EXPERIMENTER_H

#include "record/journal.h"
#include "record/options.h"
#include "record/pace.h"
#include "record/planner.h"
#include "record/shm.h"
#include "record/targets.h"

struct running_experiment {
    int64_t id; /* 0 when there is none */
    struct choice choice;
    uint32_t lead, marked_locations;
    struct slice_lengths lengths;
    int slices, slices_begun;
    struct comparison comparison;

    /* The slice that is running. */
    bool sped_up;
    struct window window;
    double in_flight;
    struct throughput_meter throughput;
    struct latency_meter latency;
};

struct experimenter {
    struct shm *shm;
    struct journal *journal;
    const struct options *options;
    struct targets targets;
    struct planner planner;
    struct pace pace;
    struct running_experiment running;

    VEC(uint8_t) wanted; /* by target: whether --target allows it, once that is known */
    bool *patterns_seen; /* by --target */
    int64_t begun, completed, not_before, last_step, elapsed;
};

void experimenter_init(struct experimenter *experimenter, struct shm *shm, struct journal *journal,
                       const struct options *options);
void experimenter_deinit(struct experimenter *experimenter);

void experimenter_sample(struct experimenter *experimenter, const struct trace_sample *sample);
void experimenter_visit(struct experimenter *experimenter, const struct trace_visit *visit);

void experimenter_begin_run(struct experimenter *experimenter, int64_t now);

/* Ends any experiment, and starts no more until the next run. */
void experimenter_end_run(struct experimenter *experimenter, int64_t now);

/* Moves on to the next slice or experiment if it is time. Returns when it wants to be called again. */
int64_t experimenter_step(struct experimenter *experimenter, int64_t now);

#endif
