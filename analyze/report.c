#include "analyze/report.h"

#include "analyze/notes.h"
#include "formats/base/text.h"

#include <math.h>
#include <string.h>

/* A target that was never tried is listed only if it has this much of the time. */
#define LISTED_PCT 0.1

static bool effect_of(const struct profile *profile, const struct profile_experiment *experiment,
                      const struct section *section, struct effect *effect) {
    struct comparison comparison = {0};
    int slices = 0;
    for (size_t i = 0; i < experiment->row_count; i++) {
        const struct profile_row *row = &profile->rows.items[experiment->first_row + i];
        if (row->point != section->point || row->metric != section->metric) continue;
        comparison_add(&comparison, row->speedup_pct != 0, row->reading);
        slices++;
    }
    return experiment->usable && slices == experiment->slices &&
           comparison_effect(&comparison, experiment->speedup_pct, effect);
}

static double gain_for_rank(const struct finding *finding) {
    return finding->curve.experiments ? curve_cautious_gain_pct(&finding->curve) : -INFINITY;
}

static int by_rank(const void *left, const void *right) {
    const struct finding *a = left, *b = right;
    if (a->target->kind != b->target->kind) return ORDER(a->target->kind, b->target->kind);
    if (gain_for_rank(a) != gain_for_rank(b)) return ORDER(gain_for_rank(b), gain_for_rank(a));
    if (!a->curve.experiments != !b->curve.experiments) return a->curve.experiments ? -1 : 1;
    return a->time_pct != b->time_pct ? ORDER(b->time_pct, a->time_pct)
                                      : strcmp(a->target->name, b->target->name);
}

static void add_finding(const struct profile *profile, struct section *section,
                        const struct profile_target *target, const effect_vec *effects) {
    const char *source = profile_source(profile, target->path, target->line);
    struct finding finding = {.target = target,
                              .function = profile_text_of(profile, target->function),
                              .source = source + strspn(source, " \t"),
                              .time_pct = 100 * target->undisturbed_time / profile->undisturbed_elapsed};
    if (!effects->count && (profile->origin.has_chosen_targets || !(finding.time_pct >= LISTED_PCT))) return;
    if (effects->count) curve_init(&finding.curve, effects->items, effects->count);
    finding.verdict = curve_verdict(&finding.curve, finding.time_pct);
    vec_push(&section->findings, finding);
}

/* A line goes by its file's base name, with more of the path if another file has that name too. */
static char *label_for(const struct section *section, const struct profile *profile,
                       const struct profile_target *target) {
    if (target->kind != TARGET_LINE || !target->path) return must_copy(target->name);
    const char *path = profile_text_of(profile, target->path), *tail = path_base_name(path);
    vec_each (other, &section->findings) {
        while (tail > path && other->target->path != target->path &&
               path_ends_with(profile_text_of(profile, other->target->path), tail))
            for (tail--; tail > path && tail[-1] != '/';) tail--;
    }
    return must_format("%s:%u", tail, target->line);
}

static void add_findings(const struct profile *profile, struct section *section) {
    AUTO_FREE effect_vec *effects = must_alloc(profile->targets.count * sizeof *effects);
    vec_each (experiment, &profile->experiments) {
        struct effect effect;
        if (!effect_of(profile, experiment, section, &effect)) continue;
        vec_push(&effects[experiment->target], effect);
        section->experiments++;
    }
    for (size_t target = 1; target < profile->targets.count; target++) {
        add_finding(profile, section, &profile->targets.items[target], &effects[target]);
        vec_deinit(&effects[target]);
    }
    vec_sort(&section->findings, by_rank);
    size_t ranks[TARGET_KINDS] = {0};
    vec_each (finding, &section->findings) {
        finding->rank = ++ranks[finding->target->kind];
        finding->label = label_for(section, profile, finding->target);
    }
}

static void add_section(struct report *report, uint32_t id, enum metric metric) {
    const struct profile *profile = report->profile;
    const struct profile_point *point = &profile->points.items[id];
    struct reading undisturbed = point->undisturbed[metric];
    bool is_latency = metric == METRIC_LATENCY;
    struct section section = {
        .point = id,
        .name = point->name,
        .metric = metric,
        .visits = visits_of(id, point->marks[is_latency ? MARK_END : MARK_PROGRESS]),
        .rate_per_s = visits_of(id, undisturbed.slice_units) / profile->undisturbed_elapsed * SECOND,
        .mean_in_flight = is_latency ? undisturbed.time / undisturbed.virtual_span : NAN,
        .mean_latency_ms = is_latency ? undisturbed.time / undisturbed.units / MILLISECOND : NAN};
    add_findings(profile, &section);
    vec_push(&report->sections, section);
}

static bool refuse_point(const struct profile *profile, const char *name, struct error *error) {
    struct spelling spelling = {.word = name};
    vec_each (point, &profile->points) spelling_offer(&spelling, point->name);
    if (spelling.best)
        return fail(error, "the trace has no point named '%s'; did you mean '%s'?", name, spelling.best);
    return fail(error, "the trace has no point named '%s'; leave --point out to see the ones that it has",
                name);
}

/* A point that most experiments could measure comes before one that few could; then the busier one does. */
static int by_prominence(const void *left, const void *right) {
    const struct section *a = left, *b = right;
    if (a->is_measured != b->is_measured) return a->is_measured ? -1 : 1;
    if (a->metric != b->metric) return ORDER(a->metric, b->metric);
    return a->visits != b->visits ? ORDER(b->visits, a->visits) : strcmp(a->name, b->name);
}

bool report_init(struct report *report, const struct profile *profile, const char *point,
                 struct error *error) {
    *report = (struct report){.profile = profile};
    vec_each (experiment, &profile->experiments) report->experiments += experiment->usable;

    bool any_measured = false;
    for (uint32_t id = 1; id < profile->points.count; id++) {
        const double *marks = profile->points.items[id].marks;
        if (point && strcmp(point, profile->points.items[id].name) != 0) continue;
        if (marks[MARK_PROGRESS]) add_section(report, id, METRIC_THROUGHPUT);
        if (marks[MARK_BEGIN] || marks[MARK_END]) add_section(report, id, METRIC_LATENCY);
    }
    vec_each (section, &report->sections)
        any_measured |= section->is_measured = 4 * section->experiments >= report->experiments;
    if (point ? !strcmp(point, CPU_WORK_NAME) : !any_measured) {
        add_section(report, CPU_WORK_POINT, METRIC_THROUGHPUT);
        vec_last(&report->sections)->is_measured = true;
    }
    if (!report->sections.count) return refuse_point(profile, point ? point : "", error);
    vec_sort(&report->sections, by_prominence);
    notes_add(report);
    return true;
}

void report_deinit(struct report *report) {
    vec_each (section, &report->sections) {
        vec_each (finding, &section->findings) {
            curve_deinit(&finding->curve);
            free(finding->label);
        }
        vec_deinit(&section->findings);
    }
    vec_deinit(&report->sections);
    vec_each (note, &report->notes) free(*note);
    vec_deinit(&report->notes);
}
