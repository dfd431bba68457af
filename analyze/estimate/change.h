/* The measured change in what a unit of work costs, between two recordings. */
#ifndef ANALYZE_ESTIMATE_CHANGE_H
#define ANALYZE_ESTIMATE_CHANGE_H

#include "analyze/estimate/interval.h"

#include <stdbool.h>

/* Sums over stretches that each did some units of work in some time. Starts zeroed. */
struct cost_sums {
    double count, time, units;
    double time_squares, unit_squares, products;
};

void cost_add(struct cost_sums *sums, double time, double units);

/* The variance of one stretch's time for each unit, as a fraction of the mean. NAN with fewer than two. */
double cost_scatter(const struct cost_sums *sums);

/* One recording's time for each unit, and the two ways to see its noise. */
struct cost {
    double value;
    struct cost_sums slices, runs;
};

/* Runs differ by noise that is invisible from inside one. With no repeats, an interval allows this much. */
enum { LONE_RUN_NOISE_PCT = 12 };

/* How much a shared machine's speed can swing, for when nothing else explains a change. */
enum { MACHINE_SWING_PCT = 60 };

/* As a gain: the percent of time saved. */
struct interval change_gain_pct(const struct cost *before, const struct cost *after, bool is_same_work);

#endif
