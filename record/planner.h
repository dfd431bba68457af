/* Chooses each experiment from what has been seen so far. Pure: it knows no clock, program or trace. */
#ifndef RECORD_PLANNER_H
#define RECORD_PLANNER_H

#include "analyze/estimate/curve.h"

struct candidate {
    enum target_kind kind;
    double time; /* that it ran or waited for */
    size_t chosen;
    bool last_began_sped_up;
    effect_vec effects;
    size_t fitted;            /* how many of them the two gains come from */
    double cautious, hopeful; /* the bounds of its gain at a 50% speedup */
};

/* Zero it, and set the first four. */
struct planner {
    const int *speedups;
    size_t speedup_count;
    uint64_t random;
    bool try_all; /* the user named the targets, so none is passed over */
    size_t chosen[TARGET_KINDS];
    VEC(struct candidate) candidates; /* by target */
};

struct choice {
    uint32_t target;
    int speedup_pct;
    bool begins_sped_up;
};

void planner_deinit(struct planner *planner);

void planner_saw(struct planner *planner, uint32_t target, enum target_kind kind, int64_t time);
void planner_learn(struct planner *planner, uint32_t target, struct effect effect);

/* For when its experiments turn out to have misled. */
void planner_forget(struct planner *planner, uint32_t target);

/* Returns false while no target has been seen. */
bool planner_choose(struct planner *planner, int64_t elapsed, struct choice *choice);

/* The line, or failing that the target, with the best gain that the data support, or 0. */
uint32_t planner_leader(const struct planner *planner);

#endif
