/* What the planner knows of one target, and what that says about its gain at a 50% speedup. */
#ifndef RECORD_CANDIDATE_H
#define RECORD_CANDIDATE_H

#include "analyze/estimate/curve.h"

enum { CANDIDATE_GROUPS = 2 };

/* A function that a line or another function runs inside. Speeding that up cannot gain more than speeding all
 * of it up. */
struct membership {
    uint32_t group;
    double time; /* of the member's, that was inside it */
};

struct candidate {
    enum target_kind kind;
    double time; /* that it ran or waited for */
    /* Of a function's time: as its thread's body, and in the function that it calls for the longest. */
    double outermost_time, callee_time;
    struct membership groups[CANDIDATE_GROUPS];
    size_t chosen, curve_steps;
    bool last_began_sped_up;
    struct spread gains; /* from the experiments at the speedup that ranks */
    effect_vec effects;  /* from all of them */
};

typedef VEC(struct candidate) candidate_vec; /* by target */

/* What all the candidates are judged against. */
struct yardstick {
    double elapsed;
    double noise;         /* the variance of one experiment's gain, over all targets */
    double amplification; /* of a share of time into a gain */
};

/* The most that this much time could gain, allowing for the luck of sampling. */
double gain_bound_pct(double time, struct yardstick yardstick);

/* From its own experiments. With none, the value is 0 and the ends are infinite. */
struct interval candidate_gain_pct(const struct candidate *candidate, struct yardstick yardstick);

/* The most that it may still be worth, by its time, its experiments and those of its groups among `all`. */
double candidate_hope_pct(const struct candidate *candidate, const struct candidate *all,
                          struct yardstick yardstick);

#endif
