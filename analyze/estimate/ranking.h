/* When a ranking counts as settled. The planner aims for this, and the report says how far off it is. */
#ifndef ANALYZE_ESTIMATE_RANKING_H
#define ANALYZE_ESTIMATE_RANKING_H

#include <math.h>

enum { FEW_EXPERIMENTS = 10 }; /* a recording with fewer settles nothing */
enum { HOT_PCT = 10 };         /* a share of time that an ordinary profiler would point to */

/* Gains at a 50% speedup. A smaller one is not worth looking for. */
#define LEAST_GAIN_PCT 1.5

/* Nor is one that some seconds of experiments could not tell from nothing, if each has this variance. */
static inline double ranking_least_gain_pct(double noise) {
    enum { AFFORDABLE_EXPERIMENTS = 25 };
    return LEAST_GAIN_PCT + 2 * sqrt(noise / AFFORDABLE_EXPERIMENTS);
}

/* Where no line gains this much, as in most tuned programs, the functions are the answer. */
#define SMALL_GAIN_PCT 10

/* A queue turns a little less work into much less waiting, so a share of time bounds a latency gain only
 * loosely. */
#define QUEUE_AMPLIFICATION 4

/* A rival that may be better than the leader by no more than this is as good as tied with it, and no amount
 * of recording need tell them apart. */
static inline double ranking_tie_pct(double leading_gain_pct, double least_gain_pct) {
    return fmax(fmax(2, least_gain_pct), leading_gain_pct / 4);
}

#endif
