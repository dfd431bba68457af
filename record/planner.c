#include "record/planner.h"

#include "analyze/estimate/random.h"

#include <math.h>

/* Experiments spread over more targets than this would say nothing about any of them. */
enum { SHORTLIST = 12, JUDGED_AFTER = 4 };

void planner_deinit(struct planner *planner) {
    vec_each (candidate, &planner->candidates) vec_deinit(&candidate->effects);
    vec_deinit(&planner->candidates);
}

void planner_saw(struct planner *planner, uint32_t target, enum target_kind kind, int64_t time) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    candidate->kind = kind;
    candidate->time += (double)time;
}

void planner_forget(struct planner *planner, uint32_t target) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    candidate->effects.count = candidate->fitted = 0;
    candidate->cautious = 0;
}

void planner_learn(struct planner *planner, uint32_t target, struct effect effect) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    vec_push(&candidate->effects, effect);
    /* A fit costs more as effects pile up, and changes less. */
    if (candidate->effects.count < candidate->fitted + candidate->fitted / 8) return;
    struct curve curve;
    curve_init(&curve, candidate->effects.items, candidate->effects.count);
    candidate->fitted = curve.experiments;
    candidate->cautious = curve_cautious_gain_pct(&curve);
    candidate->hopeful = curve.headline_gain_pct.high * HEADLINE_SPEEDUP_PCT / curve.headline_speedup_pct;
    curve_deinit(&curve);
}

/* What the target might still be worth. Its share of the time bounds that, until experiments do better. */
static double promise_of(const struct candidate *candidate, int64_t elapsed) {
    double by_share = HEADLINE_SPEEDUP_PCT * fmin(candidate->time / (double)elapsed, 1);
    if (candidate->fitted < JUDGED_AFTER) return by_share;
    /* A hot line is worth trying until it can be called worthless. */
    bool is_unsure = candidate->cautious <= 0 && candidate->hopeful - candidate->cautious > by_share / 5;
    return fmax(fmin(candidate->hopeful, fmax(by_share, candidate->cautious)),
                by_share / (is_unsure ? 4 : 20));
}

struct contender {
    uint32_t target;
    double promise;
};

static int by_promise(const void *left, const void *right) {
    const struct contender *a = left, *b = right;
    return a->promise != b->promise ? ORDER(b->promise, a->promise) : ORDER(a->target, b->target);
}

/* Sets *promise to the highest among the kind's targets. */
static uint32_t most_owed_of_kind(const struct planner *planner, enum target_kind kind, int64_t elapsed,
                                  double *promise) {
    VEC(struct contender) contenders = {0};
    for (uint32_t target = 0; target < planner->candidates.count; target++) {
        const struct candidate *candidate = &planner->candidates.items[target];
        if (candidate->time > 0 && (candidate->kind == kind || planner->try_all))
            vec_push(&contenders,
                     (struct contender){target, planner->try_all ? 1 : promise_of(candidate, elapsed)});
    }
    vec_sort(&contenders, by_promise);
    if (!planner->try_all)
        contenders.count = MIN(contenders.count, kind == TARGET_LINE ? SHORTLIST : SHORTLIST / 2);
    *promise = contenders.count ? contenders.items[0].promise : 0;

    uint32_t best = 0;
    double best_claim = 0;
    vec_each (contender, &contenders) {
        double claim =
            pow(contender->promise, 0.7) / (double)(planner->candidates.items[contender->target].chosen + 1);
        if (claim <= best_claim) continue;
        best = contender->target;
        best_claim = claim;
    }
    vec_deinit(&contenders);
    return best;
}

/* Lines come first, and get most of the experiments when kinds are equally promising. */
static uint32_t most_owed(const struct planner *planner, int64_t elapsed) {
    static const double shares[TARGET_KINDS] = {
        [TARGET_LINE] = 1, [TARGET_FUNCTION] = 0.2, [TARGET_WAIT] = 0.15};
    uint32_t best = 0;
    double best_claim = 0;
    for (enum target_kind kind = 0; kind < TARGET_KINDS; kind++) {
        double promise;
        uint32_t target = most_owed_of_kind(planner, kind, elapsed, &promise);
        double claim = shares[kind] * pow(promise, 0.7) / (double)(planner->chosen[kind] + 1);
        if (claim <= best_claim) continue;
        best = target;
        best_claim = claim;
    }
    return best;
}

bool planner_choose(struct planner *planner, int64_t elapsed, struct choice *choice) {
    uint32_t target = most_owed(planner, MAX(elapsed, 1));
    if (!target) return false;
    struct candidate *candidate = &planner->candidates.items[target];
    planner->chosen[candidate->kind]++;
    /* Each order is followed by its mirror image, so that drift cancels. */
    bool mirrored = candidate->chosen % 2;
    candidate->last_began_sped_up =
        mirrored ? !candidate->last_began_sped_up : random_below(&planner->random, 2);
    *choice = (struct choice){target, planner->speedups[candidate->chosen++ % planner->speedup_count],
                              candidate->last_began_sped_up};
    return true;
}

uint32_t planner_leader(const struct planner *planner) {
    const struct candidate *leader = NULL;
    vec_each (candidate, &planner->candidates) {
        if (candidate->cautious <= 0 || (leader && candidate->kind > leader->kind)) continue;
        if (!leader || candidate->kind < leader->kind || candidate->cautious > leader->cautious)
            leader = candidate;
    }
    return leader ? (uint32_t)(leader - planner->candidates.items) : 0;
}
