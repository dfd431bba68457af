/* Sorts events into the slices that they fell in, and folds each experiment into the profile once no more
 * events can come for it. Only the last second or two of a trace is ever held. */
#ifndef ANALYZE_TIMELINE_H
#define ANALYZE_TIMELINE_H

#include "analyze/profile.h"

struct point_meters {
    struct throughput_meter throughput;
    struct latency_meter latency;
};

struct target_time {
    uint32_t target;
    int64_t time;
};

/* A slice, or the time between two experiments. */
struct period {
    int64_t start, end, start_credit, end_credit;
    struct window window;
    size_t experiment; /* counted from 1 in the profile; 0 between experiments */
    int speedup_pct;
    bool damaged, is_break;          /* a break is the time between two runs */
    VEC(struct point_meters) meters; /* by point */
    VEC(struct target_time) target_times;
};

/* Zero it, and set the profile. */
struct timeline {
    struct profile *profile;
    VEC(struct period) periods;
    int64_t experiment_id, slices_left; /* of the experiment that is running */
    int64_t latest_time;
    VEC(double) in_flight; /* by point, at the start of the first period */
    bool in_flight_lost;
};

/* Takes the records that mark out time: runs, experiments and slices. `target` is the experiment's. */
void timeline_mark(struct timeline *timeline, const struct trace_record *record, uint32_t target);

void timeline_sample(struct timeline *timeline, const struct trace_sample *sample, uint32_t target);
void timeline_visit(struct timeline *timeline, const struct trace_visit *visit, uint32_t point);

/* The experiment that was running at `time` cannot be used. */
void timeline_spoil(struct timeline *timeline, int64_t time);

/* Some of the trace is missing at this point. */
void timeline_gap(struct timeline *timeline);

/* No later event will be older than `watermark`. */
void timeline_advance(struct timeline *timeline, int64_t watermark);

/* Folds in what is left, leaving it ready for another trace. */
void timeline_finish(struct timeline *timeline);

#endif
