/* How things stand among the targets of the kind that the report leads with. Pure. */
#ifndef RECORD_STANDING_H
#define RECORD_STANDING_H

#include "record/candidate.h"

struct standing {
    const candidate_vec *all;
    struct yardstick yardstick;
    enum target_kind kind;
    double total_time;
    uint32_t leader, rival; /* 0 if nothing is known to help; if nothing else could beat it */
    struct interval lead;
    double bar; /* a target that cannot hope for more than this is out of the running */
};

/* A function whose experiments could rule out many untried lines at once. That can happen only if other
 * threads run beside it, and is over once it has shown a gain that any one of them might account for. */
uint32_t standing_group_to_try(const struct standing *standing);

/* The doubt between the leader and its rival is in whichever is known less well. */
uint32_t standing_most_doubted(const struct standing *standing);

/* The report should be able to say of the hottest target whether it matters. 0 once it can. */
uint32_t standing_unjudged_hottest(const struct standing *standing);

/* The hottest target that shows no gain. 0 once the report could dismiss it, or enough has been spent. */
uint32_t standing_hotspot_to_dismiss(const struct standing *standing);

/* Noise raises the bar, and can raise it past a gain that no user would want to overlook. */
bool standing_may_hide_gain(const struct standing *standing);

/* What more experiments on a target are worth to the report. A hot one is worth trying until it can be called
 * worthless, and a thread's whole body says little, as does a function that does little but call another. */
double standing_interest_in(const struct standing *standing, const struct candidate *candidate);

struct standing standing_of(const candidate_vec *all, int64_t elapsed, bool is_for_latency);

#endif
