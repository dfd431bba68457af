/* What the replay of one or more traces found: measurements, with no judgement yet. */
#ifndef ANALYZE_PROFILE_H
#define ANALYZE_PROFILE_H

#include "analyze/estimate/meter.h"
#include "formats/base/intern.h"

#define CPU_WORK_NAME "cpu-work"
enum { CPU_WORK_POINT = 0 }; /* counts microseconds of the tree's CPU time */

enum metric { METRIC_THROUGHPUT, METRIC_LATENCY, METRICS };
extern const char *const metric_names[METRICS];

/* Shares and rates describe the program as it runs alone. They come from the time that Cork left undisturbed,
 * weighted so that baseline slices stand for their whole experiments. */

struct profile_target {
    const char *name;
    enum target_kind kind;
    uint32_t function, path, line; /* texts; the first function that it was seen in */
    double undisturbed_time;
};

struct profile_point {
    const char *name;
    double marks[MARK_KINDS];
    struct reading undisturbed[METRICS];
};

struct profile_experiment {
    uint32_t target, run;
    int speedup_pct, slices;
    bool usable; /* complete, and untouched by damage */
    size_t first_row, row_count;
};

/* One point's reading in one slice. */
struct profile_row {
    uint32_t point;
    enum metric metric;
    int slice, speedup_pct;
    int64_t start, duration, delay;
    struct reading reading;
};

/* What the first trace says about itself. */
struct profile_origin {
    char *command, *sampler, *host;
    int64_t cpus;
    bool has_experiments, has_chosen_targets;
};

/* Starts zeroed. */
struct profile {
    struct profile_origin origin;
    struct interner labels, notes;
    struct interner texts; /* names, paths and lines of source */

    struct interner target_names, point_names;
    VEC(struct profile_target) targets; /* 0 is no target */
    VEC(struct profile_point) points;
    VEC(struct profile_experiment) experiments;
    VEC(struct profile_row) rows;

    struct interner source_places; /* a path and a line */
    VEC(uint32_t) source_texts;

    uint32_t runs;
    int64_t failed_status, failed_signal; /* of the last run that failed */
    double elapsed, undisturbed_elapsed;
    double samples, samples_with_line, samples_with_target, lost[LOST_KINDS];
    bool saw_lines; /* some module had debug information */
};

void profile_deinit(struct profile *profile);

/* These add the item if it is new. */
uint32_t profile_target(struct profile *profile, enum target_kind kind, const char *name);
uint32_t profile_point(struct profile *profile, const char *name);
uint32_t profile_text(struct profile *profile, const char *text);
void profile_set_source(struct profile *profile, uint32_t path, uint32_t line, const char *text);

/* "" if the trace does not hold that line. */
const char *profile_source(const struct profile *profile, uint32_t path, uint32_t line);

static inline const char *profile_text_of(const struct profile *profile, uint32_t text) {
    return interned_key(&profile->texts, text);
}

#endif
