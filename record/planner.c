#include "record/planner.h"

#include "analyze/estimate/random.h"
#include "analyze/estimate/ranking.h"

enum {
    FRESH_EXPERIMENTS = 4,
    GROUP_EXPERIMENTS = 3, /* at most, and only for this many lines or more: */
    GROUP_MEMBERS = 4,
    SHORTLIST = 12,        /* filling in more curves than this would say nothing about any of them */
    UNSHARED_CHOICES = 16, /* after these, every few go to filling in, even while the ranking is in doubt */
    SHARED_EVERY = 3,
    FUNCTION_EXPERIMENTS = 24, /* before a small gain is taken for the answer */
};
#define FIRST_GUESS_AT_NOISE 6.0
#define MOSTLY 0.8

void planner_deinit(struct planner *planner) {
    vec_each (candidate, &planner->candidates) vec_deinit(&candidate->effects);
    vec_deinit(&planner->candidates);
}

void planner_saw(struct planner *planner, uint32_t target, enum target_kind kind, int64_t time) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    candidate->kind = kind;
    candidate->time += (double)time;
}

void planner_saw_inside(struct planner *planner, uint32_t line, uint32_t function, bool is_thread_body,
                        int64_t time) {
    vec_at(&planner->candidates, function)->outermost_time += is_thread_body ? (double)time : 0;
    struct candidate *member = vec_at(&planner->candidates, line);
    struct membership *in = &member->groups[is_thread_body];
    /* The first that was seen may be a rare caller, or the end of a stack that was cut short. */
    if (in->group != function && in->time <= (member->time - (double)time) / 8)
        *in = (struct membership){function, 0};
    if (in->group == function) in->time += (double)time;
}

void planner_saw_call(struct planner *planner, uint32_t callee, uint32_t caller, int64_t time) {
    planner_saw_inside(planner, callee, caller, false, time);
    struct membership in = planner->candidates.items[callee].groups[0];
    struct candidate *group = &planner->candidates.items[in.group];
    group->callee_time = fmax(group->callee_time, in.time);
}

void planner_forget(struct planner *planner, uint32_t target) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    planner->learnt -= candidate->effects.count;
    candidate->effects.count = candidate->chosen = 0;
    candidate->gains = (struct spread){0};
    if (target == planner->on_trial) planner->on_trial = 0;
}

void planner_forget_all(struct planner *planner) {
    for (uint32_t target = 0; target < planner->candidates.count; target++) planner_forget(planner, target);
    planner->choices = 0;
}

void planner_learn(struct planner *planner, uint32_t target, struct effect effect) {
    struct candidate *candidate = vec_at(&planner->candidates, target);
    vec_push(&candidate->effects, effect);
    planner->learnt++;
    if (effect.speedup_pct != planner->speedups[0]) return;
    double gain_pct = fmax(effect_gain_pct(effect), -100) * HEADLINE_SPEEDUP_PCT / effect.speedup_pct;
    spread_add(&candidate->gains, gain_pct);
    if (target == planner->on_trial) spread_add(&planner->fresh_gains, gain_pct);
}

/* How things stand among the targets of the kind that the report leads with. */
struct standing {
    const struct planner *planner;
    struct yardstick yardstick;
    enum target_kind kind;
    double total_time;
    uint32_t leader, rival; /* 0 if nothing is known to help; if nothing else could beat it */
    struct interval lead;
    double bar; /* a target that cannot hope for more than this is out of the running */
};

static double hope_of(const struct standing *standing, const struct candidate *candidate) {
    return candidate_hope_pct(candidate, standing->planner->candidates.items, standing->yardstick);
}

static uint32_t id_of(const struct planner *planner, const struct candidate *candidate) {
    return (uint32_t)(candidate - planner->candidates.items);
}

static bool runs(const struct standing *standing, const struct candidate *candidate) {
    return candidate->time > 0 && candidate->kind == standing->kind;
}

static struct standing standing_of(const struct planner *planner, int64_t elapsed) {
    struct standing standing = {.planner = planner, .kind = TARGET_KINDS};
    double squares = 2 * FIRST_GUESS_AT_NOISE, freedom = 2;
    vec_each (candidate, &planner->candidates) {
        if (candidate->time > 0) standing.kind = MIN(standing.kind, candidate->kind);
        squares += candidate->gains.squares;
        freedom += fmax(candidate->gains.count - 1, 0);
    }
    standing.yardstick = (struct yardstick){(double)MAX(elapsed, 1), squares / freedom,
                                            planner->is_for_latency ? QUEUE_AMPLIFICATION : 1};

    double least_gain = ranking_least_gain_pct(standing.yardstick.noise);
    vec_each (candidate, &planner->candidates) {
        if (!runs(&standing, candidate)) continue;
        standing.total_time += candidate->time;
        struct interval gain = candidate_gain_pct(candidate, standing.yardstick);
        if (gain.low <= standing.lead.low ||
            gain_bound_pct(candidate->time, standing.yardstick) <= least_gain)
            continue;
        standing.leader = id_of(planner, candidate);
        standing.lead = gain;
    }
    double best_hope = standing.bar =
        standing.leader ? standing.lead.low + ranking_tie_pct(standing.lead.value, least_gain) : least_gain;
    vec_each (candidate, &planner->candidates) {
        double hope = runs(&standing, candidate) ? hope_of(&standing, candidate) : 0;
        if (hope <= best_hope || id_of(planner, candidate) == standing.leader) continue;
        standing.rival = id_of(planner, candidate);
        best_hope = hope;
    }
    return standing;
}

/* A function whose experiments could rule out many untried lines at once. That can happen only if other
 * threads run beside it, and is over once it has shown a gain that any one of them might account for. */
static uint32_t group_to_try(const struct standing *standing) {
    const struct planner *planner = standing->planner;
    AUTO_FREE uint32_t *members = must_alloc(planner->candidates.count * sizeof *members);
    vec_each (line, &planner->candidates) {
        if (!runs(standing, line) || line->chosen || hope_of(standing, line) <= standing->bar) continue;
        for (int i = 0; i < CANDIDATE_GROUPS; i++)
            if (line->groups[i].time > line->time / 2 &&
                (!i || line->groups[0].group != line->groups[1].group))
                members[line->groups[i].group]++;
    }
    uint32_t best = 0;
    members[0] = GROUP_MEMBERS - 1;
    vec_each (group, &planner->candidates) {
        double beside = (standing->total_time - group->time) / standing->yardstick.elapsed;
        bool may_not_matter =
            beside > 0.2 && standing->total_time > 1.1 * standing->yardstick.elapsed &&
            candidate_gain_pct(group, standing->yardstick).value < standing->bar + LEAST_GAIN_PCT;
        if (group->time > 0 && group->chosen < GROUP_EXPERIMENTS && may_not_matter &&
            members[id_of(planner, group)] > members[best])
            best = id_of(planner, group);
    }
    return best;
}

/* The doubt between the leader and its rival is in whichever is known less well. */
static uint32_t most_doubted(const struct standing *standing) {
    const struct candidate *all = standing->planner->candidates.items, *rival = &all[standing->rival];
    if (!standing->leader || !rival->chosen) return standing->rival;
    struct interval gain = candidate_gain_pct(rival, standing->yardstick);
    bool leader_is_vaguer = all[standing->leader].chosen < VERDICT_EXPERIMENTS ||
                            standing->lead.high - standing->lead.low > gain.high - gain.low;
    return leader_is_vaguer && all[standing->leader].chosen <= 2 * rival->chosen + 2 ? standing->leader
                                                                                     : standing->rival;
}

static bool is_confirmed(const struct planner *planner, const struct standing *standing) {
    struct candidate fresh = {.gains = planner->fresh_gains};
    return standing->leader == planner->on_trial && fresh.gains.count >= FRESH_EXPERIMENTS &&
           candidate_gain_pct(&fresh, standing->yardstick).low > 0;
}

/* The report should be able to say of the hottest target whether it matters. 0 once it can. */
static uint32_t unjudged_hottest(const struct standing *standing) {
    const struct candidate *hottest = NULL;
    vec_each (candidate, &standing->planner->candidates)
        if (runs(standing, candidate) && (!hottest || candidate->time > hottest->time)) hottest = candidate;
    return hottest && hottest->gains.count < VERDICT_EXPERIMENTS ? id_of(standing->planner, hottest) : 0;
}

/* Returns 0 once the ranking is settled and its leader is confirmed. */
static uint32_t next_for_ranking(struct planner *planner, const struct standing *standing) {
    if (standing->rival) return group_to_try(standing) ?: most_doubted(standing);
    if (standing->leader != planner->on_trial) planner->fresh_gains = (struct spread){0};
    planner->on_trial = standing->leader;
    return standing->leader && !is_confirmed(planner, standing) ? standing->leader
                                                                : unjudged_hottest(standing);
}

/* What more experiments on a target are worth to the report. A hot one is worth trying until it can be called
 * worthless, and a thread's whole body says little, as does a function that does little but call another. */
static double interest_in(const struct standing *standing, const struct candidate *candidate) {
    double by_time = gain_bound_pct(candidate->time, standing->yardstick);
    struct interval gain = candidate_gain_pct(candidate, standing->yardstick);
    bool is_unsure = candidate->gains.count < VERDICT_EXPERIMENTS + 1 ||
                     (gain.low <= 0 && gain.high - gain.low > by_time / 5);
    double interest = fmax(hope_of(standing, candidate), by_time / (is_unsure ? 3 : 20));
    bool says_little = fmax(candidate->outermost_time, candidate->callee_time) > MOSTLY * candidate->time;
    return says_little && standing->kind == TARGET_LINE ? interest / 50 : interest;
}

struct contender {
    uint32_t target;
    double interest;
};

static int by_interest(const void *left, const void *right) {
    const struct contender *a = left, *b = right;
    return a->interest != b->interest ? ORDER(b->interest, a->interest) : ORDER(a->target, b->target);
}

/* Returns the one that has had the fewest experiments for its interest, and gives that the kind's highest
 * interest. */
static struct contender most_owed_of_kind(const struct standing *standing, enum target_kind kind) {
    const struct planner *planner = standing->planner;
    VEC(struct contender) contenders = {0};
    vec_each (candidate, &planner->candidates)
        if (candidate->time > 0 && (candidate->kind == kind || planner->try_all))
            vec_push(&contenders,
                     (struct contender){id_of(planner, candidate),
                                        planner->try_all ? 1 : interest_in(standing, candidate)});
    vec_sort(&contenders, by_interest);
    if (!planner->try_all)
        contenders.count = MIN(contenders.count, kind <= TARGET_FUNCTION ? SHORTLIST : SHORTLIST / 2);

    struct contender best = {0, contenders.count ? contenders.items[0].interest : 0};
    double best_claim = 0;
    vec_each (contender, &contenders) {
        /* Until a target has enough experiments for a verdict, those that it has are wasted. */
        size_t chosen = planner->candidates.items[contender->target].chosen;
        /* Functions nest, so the outer ones would otherwise take nearly all. */
        double claim =
            (kind == TARGET_FUNCTION ? sqrt(contender->interest) : contender->interest) /
            (double)(chosen < VERDICT_EXPERIMENTS && !planner->try_all ? VERDICT_EXPERIMENTS - chosen
                                                                       : chosen + 1);
        if (claim <= best_claim) continue;
        best.target = contender->target;
        best_claim = claim;
    }
    vec_deinit(&contenders);
    return best;
}

/* Lines get most of the experiments when kinds are equally interesting. */
static uint32_t next_to_fill_in(struct planner *planner, const struct standing *standing) {
    static const double shares[TARGET_KINDS] = {
        [TARGET_LINE] = 1, [TARGET_FUNCTION] = 0.4, [TARGET_WAIT] = 0.3, [TARGET_SCOPE] = 0.8};
    uint32_t best = 0;
    double best_claim = 0;
    for (enum target_kind kind = 0; kind < TARGET_KINDS; kind++) {
        struct contender owed = most_owed_of_kind(standing, kind);
        double claim = shares[kind] * pow(owed.interest, 0.7) / (double)(planner->chosen[kind] + 1);
        if (claim <= best_claim) continue;
        best = owed.target;
        best_claim = claim;
    }
    if (best) planner->chosen[planner->candidates.items[best].kind]++;
    return best;
}

bool planner_choose(struct planner *planner, int64_t elapsed, struct choice *choice) {
    struct standing standing = standing_of(planner, elapsed);
    if (standing.kind == TARGET_KINDS) return false;
    planner->leader = standing.leader;
    bool may_rank =
        !planner->try_all && (++planner->choices <= UNSHARED_CHOICES || planner->choices % SHARED_EVERY);
    uint32_t to_rank = may_rank ? next_for_ranking(planner, &standing) : 0;
    uint32_t target = to_rank ? to_rank : next_to_fill_in(planner, &standing);
    if (!target) return false;

    /* Only a target that is known to help has a curve worth drawing. */
    struct candidate *candidate = &planner->candidates.items[target];
    bool draws_curve = planner->try_all || (!to_rank && candidate->gains.count >= VERDICT_EXPERIMENTS &&
                                            candidate_gain_pct(candidate, standing.yardstick).low > 0);
    size_t step = !draws_curve ? 0 : planner->try_all ? candidate->curve_steps++ : ++candidate->curve_steps;
    /* Each order is followed by its mirror image, so that drift cancels. */
    candidate->last_began_sped_up =
        candidate->chosen++ % 2 ? !candidate->last_began_sped_up : random_below(&planner->random, 2);
    *choice = (struct choice){target, planner->speedups[step % planner->speedup_count],
                              candidate->last_began_sped_up};
    return true;
}

/* As the report will have it. */
static enum verdict verdict_on(const struct candidate *candidate, int64_t elapsed) {
    if (!candidate->effects.count) return VERDICT_UNSURE;
    struct curve curve;
    curve_init(&curve, candidate->effects.items, candidate->effects.count);
    curve_allow_for_bias(&curve, 1);
    enum verdict verdict = curve_verdict(&curve, 100 * candidate->time / (double)elapsed);
    curve_deinit(&curve);
    return verdict;
}

static bool functions_are_owed(const struct standing *standing) {
    return standing->kind == TARGET_LINE && standing->lead.value < SMALL_GAIN_PCT &&
           standing->planner->chosen[TARGET_FUNCTION] < FUNCTION_EXPERIMENTS &&
           most_owed_of_kind(standing, TARGET_FUNCTION).interest >
               fmax(2 * standing->lead.value, SMALL_GAIN_PCT);
}

bool planner_is_confident(const struct planner *planner, int64_t elapsed) {
    struct standing standing = standing_of(planner, elapsed);
    if (standing.kind == TARGET_KINDS || planner->learnt < FEW_EXPERIMENTS) return false;
    if (planner->try_all) {
        vec_each (candidate, &planner->candidates)
            if (candidate->time > 0 && verdict_on(candidate, elapsed) == VERDICT_UNSURE) return false;
        return true;
    }
    if (standing.rival) return false;
    if (unjudged_hottest(&standing)) return false;
    if (functions_are_owed(&standing)) return false;
    if (!standing.leader) return planner->learnt > UNSHARED_CHOICES;
    return is_confirmed(planner, &standing) &&
           verdict_on(&planner->candidates.items[standing.leader], elapsed) != VERDICT_UNSURE;
}
