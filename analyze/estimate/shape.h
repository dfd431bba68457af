/* The regression of gain on speedup: a line through zero, which may bend once. */
#ifndef ANALYZE_ESTIMATE_SHAPE_H
#define ANALYZE_ESTIMATE_SHAPE_H

#include "analyze/estimate/effect.h"

enum { MAX_SPEEDUP_PCT = 100 };

struct shape {
    double slope;
    double knee_pct; /* MAX_SPEEDUP_PCT for a straight line */
    double slope_after;
};

static inline double effect_gain_pct(struct effect effect) {
    return 100 * (1 - effect.sped_up / effect.baseline);
}

double shape_gain_pct(struct shape shape, double speedup_pct);

/* Fits `levels`, the summed effects at each speedup in rising order, weighting each by its time. A bend is
 * kept only if it explains more than `noise` could: the variance of a gain, times the time behind it. */
struct shape shape_fit(const struct effect *levels, size_t count, double noise);

#endif
