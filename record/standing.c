#include "record/standing.h"

#include "analyze/estimate/ranking.h"

/* A group gets this many experiments at most, and only for this many lines or more. */
enum { GROUP_EXPERIMENTS = 3, GROUP_MEMBERS = 4 };
enum { HOTSPOT_EXPERIMENTS = 32 };
#define FIRST_GUESS_AT_NOISE 6.0
#define MOSTLY 0.8

static double hope_of(const struct standing *standing, const struct candidate *candidate) {
    return candidate_hope_pct(candidate, standing->all->items, standing->yardstick);
}

static uint32_t id_of(const candidate_vec *all, const struct candidate *candidate) {
    return (uint32_t)(candidate - all->items);
}

static bool runs(const struct standing *standing, const struct candidate *candidate) {
    return candidate->time > 0 && candidate->kind == standing->kind;
}

struct standing standing_of(const candidate_vec *all, int64_t elapsed, bool is_for_latency) {
    struct standing standing = {.all = all, .kind = TARGET_KINDS};
    double squares = 2 * FIRST_GUESS_AT_NOISE, freedom = 2;
    vec_each (candidate, all) {
        if (candidate->time > 0) standing.kind = MIN(standing.kind, candidate->kind);
        squares += candidate->gains.squares;
        freedom += fmax(candidate->gains.count - 1, 0);
    }
    standing.yardstick = (struct yardstick){(double)MAX(elapsed, 1), squares / freedom,
                                            is_for_latency ? QUEUE_AMPLIFICATION : 1};

    double least_gain = ranking_least_gain_pct(standing.yardstick.noise);
    vec_each (candidate, all) {
        if (!runs(&standing, candidate)) continue;
        standing.total_time += candidate->time;
        struct interval gain = candidate_gain_pct(candidate, standing.yardstick);
        if (gain.low <= standing.lead.low ||
            gain_bound_pct(candidate->time, standing.yardstick) <= least_gain)
            continue;
        standing.leader = id_of(all, candidate);
        standing.lead = gain;
    }
    double best_hope = standing.bar =
        standing.leader ? standing.lead.low + ranking_tie_pct(standing.lead.value, least_gain) : least_gain;
    vec_each (candidate, all) {
        double hope = runs(&standing, candidate) ? hope_of(&standing, candidate) : 0;
        if (hope <= best_hope || id_of(all, candidate) == standing.leader) continue;
        standing.rival = id_of(all, candidate);
        best_hope = hope;
    }
    return standing;
}

uint32_t standing_group_to_try(const struct standing *standing) {
    AUTO_FREE uint32_t *members = must_alloc(standing->all->count * sizeof *members);
    vec_each (line, standing->all) {
        if (!runs(standing, line) || line->chosen || hope_of(standing, line) <= standing->bar) continue;
        for (int i = 0; i < CANDIDATE_GROUPS; i++)
            if (line->groups[i].time > line->time / 2 &&
                (!i || line->groups[0].group != line->groups[1].group))
                members[line->groups[i].group]++;
    }
    uint32_t best = 0;
    members[0] = GROUP_MEMBERS - 1;
    vec_each (group, standing->all) {
        double beside = (standing->total_time - group->time) / standing->yardstick.elapsed;
        bool may_not_matter =
            beside > 0.2 && standing->total_time > 1.1 * standing->yardstick.elapsed &&
            candidate_gain_pct(group, standing->yardstick).value < standing->bar + LEAST_GAIN_PCT;
        if (group->time > 0 && group->chosen < GROUP_EXPERIMENTS && may_not_matter &&
            members[id_of(standing->all, group)] > members[best])
            best = id_of(standing->all, group);
    }
    return best;
}

uint32_t standing_most_doubted(const struct standing *standing) {
    const struct candidate *all = standing->all->items, *rival = &all[standing->rival];
    if (!standing->leader || !rival->chosen) return standing->rival;
    struct interval gain = candidate_gain_pct(rival, standing->yardstick);
    bool leader_is_vaguer = all[standing->leader].chosen < VERDICT_EXPERIMENTS ||
                            standing->lead.high - standing->lead.low > gain.high - gain.low;
    return leader_is_vaguer && all[standing->leader].chosen <= 2 * rival->chosen + 2 ? standing->leader
                                                                                     : standing->rival;
}

/* Of those that are not sure to gain more than that. NULL if there is none. */
static const struct candidate *hottest_up_to(const struct standing *standing, double gain_pct) {
    const struct candidate *hottest = NULL;
    vec_each (candidate, standing->all)
        if (runs(standing, candidate) && (!hottest || candidate->time > hottest->time) &&
            candidate_gain_pct(candidate, standing->yardstick).low <= gain_pct)
            hottest = candidate;
    return hottest;
}

uint32_t standing_unjudged_hottest(const struct standing *standing) {
    const struct candidate *hottest = hottest_up_to(standing, INFINITY);
    return hottest && hottest->gains.count < VERDICT_EXPERIMENTS ? id_of(standing->all, hottest) : 0;
}

uint32_t standing_hotspot_to_dismiss(const struct standing *standing) {
    const struct candidate *hottest = hottest_up_to(standing, LEAST_GAIN_PCT);
    if (!hottest || hottest->chosen >= HOTSPOT_EXPERIMENTS) return 0;
    double share = fmin(hottest->time / standing->yardstick.elapsed, 1);
    /* The report asks for half of what the share suggests, but its intervals are wider. */
    bool may_matter =
        candidate_gain_pct(hottest, standing->yardstick).high > share * HEADLINE_SPEEDUP_PCT / 4;
    return 100 * share >= HOT_PCT && may_matter ? id_of(standing->all, hottest) : 0;
}

bool standing_may_hide_gain(const struct standing *standing) {
    vec_each (candidate, standing->all)
        if (runs(standing, candidate) && 100 * hope_of(standing, candidate) > HOT_PCT * HEADLINE_SPEEDUP_PCT)
            return true;
    return false;
}

double standing_interest_in(const struct standing *standing, const struct candidate *candidate) {
    double by_time = gain_bound_pct(candidate->time, standing->yardstick);
    struct interval gain = candidate_gain_pct(candidate, standing->yardstick);
    bool is_unsure = candidate->gains.count < VERDICT_EXPERIMENTS + 1 ||
                     (gain.low <= 0 && gain.high - gain.low > by_time / 5);
    double interest = fmax(hope_of(standing, candidate), by_time / (is_unsure ? 3 : 20));
    bool says_little = fmax(candidate->outermost_time, candidate->callee_time) > MOSTLY * candidate->time;
    return says_little && standing->kind == TARGET_LINE ? interest / 50 : interest;
}
