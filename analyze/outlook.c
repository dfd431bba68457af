#include "analyze/outlook.h"

#include "analyze/estimate/ranking.h"

/* A gain at a 50% speedup, and how far off it may be. */
struct estimate {
    double value, reach, experiments;
};

/* The method's own margin is left out, since no recording shrinks it. */
static struct estimate estimate_of(const struct finding *finding) {
    const struct curve *curve = &finding->curve;
    if (!curve->experiments) return (struct estimate){0, NAN, 0};
    double scale = curve_headline_scale(curve);
    return (struct estimate){scale * curve->headline_gain_pct.value, scale * curve->headline_noise_pct,
                             (double)curve->experiments};
}

/* A reach shrinks with the square root of the experiments, and at first faster, as the noise itself gets
 * known. */
static double settled_reach(struct estimate estimate) {
    return estimate.reach / (1 + 2 / (estimate.experiments - 1));
}

/* How many more it takes to bring the reach down to `wanted`. */
static double experiments_to(struct estimate estimate, double wanted) {
    if (estimate.experiments < VERDICT_EXPERIMENTS) return VERDICT_EXPERIMENTS + 1 - estimate.experiments;
    if (estimate.reach <= wanted) return 0;
    return fmax(estimate.experiments * (pow(settled_reach(estimate) / wanted, 2) - 1), 2);
}

/* INFINITY if it was not tried. */
static double gain_of_function(const struct section *section, const struct finding *line) {
    for (const struct finding *other = vec_last(&section->findings);
         other->target->kind != TARGET_LINE && budget_spend(1); other--)
        if (other->curve.experiments && other->target->function == line->target->function)
            return estimate_of(other).value;
    return INFINITY;
}

static double least_gain_in(const struct section *section) {
    double squares = 0, freedom = 0;
    vec_each (finding, &section->findings) {
        struct estimate each = estimate_of(finding);
        if (each.experiments < VERDICT_EXPERIMENTS || !isfinite(each.reach)) continue;
        squares += (each.experiments - 1) * each.experiments * pow(settled_reach(each) / 2, 2);
        freedom += each.experiments - 1;
    }
    return ranking_least_gain_pct(squares / fmax(freedom, 1));
}

/* By its time alone. */
static double most_gain_of(const struct section *section, const struct finding *finding) {
    double amplification = section->metric == METRIC_LATENCY ? QUEUE_AMPLIFICATION : 1;
    return finding->time_pct * amplification * HEADLINE_SPEEDUP_PCT / 100;
}

double outlook_flat_pct(const struct section *section) {
    double most = NAN;
    vec_each (line, &section->findings) {
        if (line->target->kind != TARGET_LINE) continue;
        if (line->verdict == VERDICT_HELPS) return NAN;
        most =
            fmax(most, line->verdict == VERDICT_NO_EFFECT ? fmin(most_gain_of(section, line), LEAST_GAIN_PCT)
                                                          : most_gain_of(section, line));
    }
    return most <= least_gain_in(section) ? most : NAN;
}

double outlook_factor(const struct section *section) {
    if (!section->experiments || !section->findings.count) return NAN;
    const struct finding *leader = section->findings.items;
    struct estimate lead = estimate_of(leader);
    double tie = ranking_tie_pct(lead.value, least_gain_in(section)), gain = fmax(lead.value, 0);
    double more =
        leader->verdict == VERDICT_UNSURE ? fmax(experiments_to(lead, fmax(gain / 2, LEAST_GAIN_PCT)), 2) : 0;
    double bar = fmax(lead.value - fmin(lead.reach, gain / 4), 0) + tie;
    vec_each (rival, &section->findings) {
        if (rival == leader || rival->target->kind != leader->target->kind ||
            rival->target->is_ended_by_thread)
            continue;
        double most = most_gain_of(section, rival);
        struct estimate other = estimate_of(rival);
        /* The recorder passes over a line whose whole function gains little, and soon drops one that does. */
        if (other.experiments && other.experiments < VERDICT_EXPERIMENTS)
            most = fmin(most, other.value + tie);
        if (most > bar && rival->target->kind == TARGET_LINE)
            most = fmin(most, gain_of_function(section, rival) + tie / 2);
        if (most > bar) more += experiments_to(other, fmax(bar - other.value, tie / 2));
    }
    return 1 + more / (double)section->experiments;
}
