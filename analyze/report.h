/* The one report model. Every output renders this, so they cannot disagree. */
#ifndef ANALYZE_REPORT_H
#define ANALYZE_REPORT_H

#include "analyze/breakdown.h"
#include "analyze/finding.h"

/* What was found for one point and metric. Figures that are unknown are NAN. */
struct section {
    uint32_t point;
    const char *name;
    enum metric metric;
    double visits, rate_per_s, mean_in_flight, mean_latency_ms;
    const struct histogram *latencies; /* empty unless requests have ids */
    size_t experiments;
    bool is_measured;             /* it was visited often enough for a fair part of the experiments */
    bool is_skipped;              /* it has no findings, since the points before it took too long */
    VEC(struct finding) findings; /* by kind, then rank */
};

struct report {
    const struct profile *profile;
    size_t experiments, skipped_sections;
    size_t voided_experiments;    /* they needed too long a pause */
    double slowdown;              /* how many times as long the run took for its experiments */
    VEC(struct section) sections; /* the best measured first */
    struct breakdown breakdown;
    VEC(char *) notes; /* why a result is weak or missing, and what to do */
};

#define NOTE(report, ...) vec_push(&(report)->notes, must_format(__VA_ARGS__))

/* That is then the cause of any lack of results, and no other needs to be given. */
static inline bool report_is_mostly_voided(const struct report *report) {
    return report->voided_experiments > report->experiments;
}

/* The best target that is known to help, or NULL. */
const struct finding *section_leader(const struct section *section);

/* NULL if the section does not list it. */
const struct finding *section_finding(const struct section *section, const struct profile_target *target);

/* Readings of CPU work are in microseconds, and its visits are milliseconds. */
static inline double visits_of(uint32_t point, double units) {
    return point == CPU_WORK_POINT ? units / 1000 : units;
}

#endif
