#include "record/candidate.h"

#include <math.h>

enum { BORROWED_EXPERIMENTS = 2 };
#define DEVIATIONS 2.2

double gain_bound_pct(double time, struct yardstick yardstick) {
    double share = (time + 2 * sqrt(time * MILLISECOND)) / yardstick.elapsed;
    return fmin(HEADLINE_SPEEDUP_PCT * fmin(share, 1) * yardstick.amplification, 100);
}

/* A few experiments say little about their own noise, so they borrow from the rest. */
struct interval candidate_gain_pct(const struct candidate *candidate, struct yardstick yardstick) {
    struct spread gains = candidate->gains;
    if (!gains.count) return (struct interval){0, -INFINITY, INFINITY};
    double variance =
        (gains.squares + BORROWED_EXPERIMENTS * yardstick.noise) / (gains.count - 1 + BORROWED_EXPERIMENTS);
    double reach = DEVIATIONS * sqrt(variance / gains.count);
    if (gains.count > 1) return (struct interval){gains.mean, gains.mean - reach, gains.mean + reach};
    /* One experiment may have been hit by anything, and a loss is most likely just that. */
    return (struct interval){gains.mean, gains.mean - 2 * reach, fmax(gains.mean, 0) + 2 * reach};
}

double candidate_hope_pct(const struct candidate *candidate, const struct candidate *all,
                          struct yardstick yardstick) {
    struct interval own = candidate_gain_pct(candidate, yardstick);
    double bound = gain_bound_pct(candidate->time, yardstick);
    for (const struct membership *in = candidate->groups; in < candidate->groups + CANDIDATE_GROUPS; in++)
        if (in->group)
            bound = fmin(bound, fmax(candidate_gain_pct(&all[in->group], yardstick).high, 0) +
                                    gain_bound_pct(candidate->time - in->time, yardstick));
    /* What has been measured outranks what has been reasoned. */
    return fmin(own.high, fmax(bound, own.low));
}
