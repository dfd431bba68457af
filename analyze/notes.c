#include "analyze/notes.h"

#include "analyze/estimate/ranking.h"
#include "analyze/outlook.h"
#include "analyze/rounds.h"
#include "formats/base/text.h"

#include <inttypes.h>
#include <math.h>

#define NOTE(report, ...) vec_push(&(report)->notes, must_format(__VA_ARGS__))

enum { FEW_SAMPLES = 20, SHORT_ROUNDS_PER_S = 500 };

/* Returns whether there was any code to experiment on. */
static bool explain_samples(struct report *report) {
    const struct profile *profile = report->profile;
    double worked = profile->points.items[CPU_WORK_POINT].marks[MARK_PROGRESS] * MICROSECOND;
    if (!profile->samples && worked > 0.4 * SECOND) {
        NOTE(report,
             "The program ran for %.1f s but gave no samples. Either --interval is too long, or it took over "
             "SIGURG, which Cork samples with.",
             worked / SECOND);
        return false;
    }
    if (profile->samples < FEW_SAMPLES && profile->elapsed >= SECOND / 2 && !profile->samples_with_target &&
        !report->experiments) {
        NOTE(report,
             "The program hardly ran: %.0f samples in %.1f s. Give it work to do while it is recorded.",
             profile->samples, profile->elapsed / SECOND);
        return false;
    }
    if (profile->samples && !profile->saw_lines)
        NOTE(
            report,
            "No debug information, so Cork cannot name lines%s. Build with -g, and do not strip the program.",
            profile->samples_with_target ? " and tried whole functions" : "");
    else if (profile->samples >= FEW_SAMPLES && profile->samples_with_target < profile->samples / 10)
        NOTE(report,
             "%s samples are out of scope: in system code, or in code with no debug information. "
             "Check --only and --skip, and build the code that matters with -g.",
             profile->samples_with_target ? "Most" : "All");
    else if (profile->samples_with_line < profile->samples_with_target / 2)
        NOTE(report, "Most of the time is in code with no debug information, so it is shown by function. "
                     "Build that code with -g, or leave its programs out with --processes.");
    return profile->samples_with_target || profile->samples < FEW_SAMPLES;
}

static void explain_doubt(struct report *report) {
    enum { HOPELESS_FACTOR = 100 };
    const struct section *section = report->sections.items;
    if (section->is_measured && !report->profile->origin.has_chosen_targets &&
        outlook_flat_pct(section) > 0) {
        NOTE(report, "No one line stands out: none can gain much over %.0f%%. Look at functions.",
             ceil(outlook_flat_pct(section)));
        return;
    }
    double factor = outlook_factor(section), more_s = (factor - 1) * report->profile->elapsed / SECOND;
    bool has_verdict = section->findings.count && section->findings.items[0].verdict != VERDICT_UNSURE;
    if (!section->is_measured || !(factor > (has_verdict ? 1.25 : 1))) return;
    double unit = pow(10, floor(log10(fmax(more_s, 1))));
    if (factor > HOPELESS_FACTOR)
        NOTE(report, "The ranking is not settled, and is too noisy for any sensible length of run. Use a "
                     "quieter machine, or name one line with --target.");
    else
        NOTE(report, "The ranking is not settled. Record about %.0f s more, or use --until-confident.",
             ceil(more_s / unit) * unit);
}

static void explain_experiments(struct report *report) {
    const struct profile *profile = report->profile;
    if (profile->origin.command && !profile->origin.has_experiments)
        NOTE(report, "This was recorded with --no-experiments, so it shows where time goes but no gains. "
                     "Record without that option to get them.");
    else if (report->experiments < FEW_EXPERIMENTS && profile->origin.has_whole_runs)
        NOTE(report, "Each experiment took two whole runs, and each target needs three or more. Name few "
                     "with --target, and raise --repeat for narrower intervals.");
    else if (report->experiments < FEW_EXPERIMENTS && profile_is_clipped(profile))
        NOTE(report, "Too few experiments lie wholly between --from and --to. Take a longer part.");
    else if (report->experiments < FEW_EXPERIMENTS &&
             (double)profile->origin.warmup * profile->runs > profile->elapsed / 2)
        NOTE(report, "--warmup took most of the run, which left too short a time for experiments. Shorten "
                     "it, or record for longer.");
    else if (report->experiments < FEW_EXPERIMENTS && profile->origin.max_slowdown_pct)
        NOTE(report,
             "The run was too short for --max-slowdown %" PRId64
             " to allow enough experiments. Raise it, or record for longer.",
             profile->origin.max_slowdown_pct);
    else if (report->experiments < FEW_EXPERIMENTS && profile->stretches > FEW_EXPERIMENTS)
        NOTE(report, "Each stretch after CORK_RECORD_START() was too short to hold an experiment. Put the "
                     "marks 30 ms apart or more.");
    else if (!profile->experiments.count && profile->elapsed > SECOND &&
             !profile->origin.tries_kind[TARGET_LINE] && !profile->origin.has_chosen_targets)
        NOTE(report, "Nothing that --kinds allows was there to be tried. Leave that option out.");
    else if (report->experiments < FEW_EXPERIMENTS && profile->runs > FEW_EXPERIMENTS)
        NOTE(report, "Each run was too short to hold an experiment. Give the command 30 ms of work or more, "
                     "or record a script that runs it many times.");
    else if (report->experiments < FEW_EXPERIMENTS &&
             !(profile->origin.has_chosen_targets && !profile->experiments.count &&
               profile->notes.keys.count))
        NOTE(report,
             "The run was too short: %.1f s held %zu experiment%s. Record 10 s or more, with a longer "
             "workload or --repeat N.",
             profile->elapsed / SECOND, report->experiments, report->experiments == 1 ? "" : "s");
    else
        explain_doubt(report);
}

/* Puts a doubt beside each of the section's gains that has none of its own. */
static void doubt(const struct section *section, const char *caveat) {
    vec_each (finding, &section->findings)
        if (finding->curve.experiments && (!*finding->caveat || finding->caveat == caveat_of_phase))
            finding->caveat = caveat;
}

static bool queue_grows(const struct profile_point *point, const struct section *section) {
    enum { SMALL_QUEUE = 10 };
    /* Steady growth ends at twice its mean. */
    return point->most_left_in_flight >= SMALL_QUEUE &&
           point->most_left_in_flight > 1.5 * section->mean_in_flight && point->rises >= 3 * point->falls;
}

/* Returns whether Little's law has its premises. */
static bool explain_requests(struct report *report, const struct section *section) {
    const struct profile_point *point = &report->profile->points.items[section->point];
    double begins = point->marks[MARK_BEGIN], ends = point->marks[MARK_END];
    bool is_whole = !report->profile->has_gaps && !profile_is_clipped(report->profile);
    if (point->merged_marks > (begins + ends) / 100)
        NOTE(report,
             "\"%s\" is marked too often for each mark to be timed, so its latency is unknown or unsure. "
             "Mark fewer, larger requests.",
             section->name);
    else if (!begins || !ends || (ends > begins && is_whole))
        NOTE(report,
             "\"%s\" has unmatched marks, %.0f begins and %.0f ends, so its latency means nothing. Give each "
             "CORK_BEGIN one CORK_END with the same name.",
             section->name, begins, ends);
    else if (queue_grows(point, section))
        NOTE(report,
             "The queue of \"%s\" keeps growing, to %.0f in flight, so it has no steady latency. Either it "
             "is overloaded, or some begins are unmatched: lower the load, or add the missing CORK_END.",
             section->name, point->most_left_in_flight);
    else if (point->unpaired_marks > (begins + ends) / 100 && is_whole)
        NOTE(report,
             "\"%s\" has %.0f unmatched marks with ids, which its percentiles leave out. Use an id for one "
             "request at a time.",
             section->name, point->unpaired_marks);
    else
        return true;
    doubt(section, "not to be trusted; see the note on this point");
    return false;
}

/* NULL if CPU work is likely to track progress. */
static const char *why_work_misleads(const struct profile *profile) {
    enum { MANY_WAITS_PER_S = 20 };
    if (profile->outside_waits > MANY_WAITS_PER_S * profile->elapsed / SECOND &&
        profile->outside_wait_time > profile->elapsed / 10)
        return "often sleeps or waits for I/O";
    return profile->spinning_samples > profile->samples / 10 ? "spin-waits" : NULL;
}

static char *suggested_progress(const struct profile *profile) {
    const struct profile_target *lines[ROUND_SUGGESTIONS];
    char *list = must_copy("");
    for (size_t i = 0, count = rounds_suggest(profile, lines); i < count; i++) {
        const char *place = lines[i]->kind == TARGET_LINE ? path_base_name(lines[i]->name)
                                                          : profile_text_of(profile, lines[i]->function);
        text_append(&list, "%s--progress %s", i ? " or " : "", place);
    }
    return list;
}

static void explain_no_progress(struct report *report) {
    enum { MANY_JOBS = 10 };
    if (report->profile->origin.has_whole_runs) return;
    if (report->profile->processes >= MANY_JOBS * (int64_t)report->profile->runs) {
        NOTE(report, "No progress visits, so CPU work stands for progress. Where jobs run side by side, only "
                     "those that end last count, which this cannot see: check a gain with --target, --repeat "
                     "and --whole-runs.");
        return;
    }
    const char *why = why_work_misleads(report->profile);
    AUTO_FREE char *suggested = suggested_progress(report->profile);
    AUTO_FREE char *risk = why ? must_format("The program %s, so that may be far off.", why)
                               : must_copy("That misleads if threads work in the background.");
    AUTO_FREE char *fix = report->profile->saw_runtime
                              ? must_copy("call Cork.progress")
                              : must_format("try %s, or add CORK_PROGRESS from cork.h",
                                            *suggested ? suggested : "--progress FUNCTION");
    NOTE(report, "No progress visits, so CPU work stands for progress. %s To count units of work, %s.", risk,
         fix);
}

static void explain_section(struct report *report, const struct section *section) {
    const struct profile *profile = report->profile;
    if (section->is_skipped) return;
    if (section->metric == METRIC_LATENCY && !explain_requests(report, section)) return;
    if (!section->is_measured) {
        NOTE(report,
             "\"%s\" had too few visits to measure for most of the run, and %.0f in all. Choose a place that "
             "is "
             "passed many times a second throughout.",
             section->name, section->visits);
        return;
    }
    /* A few such waits are a timer in the background; many, beside the visits, are what drives the program.
     */
    double many =
        fmax(section->point == CPU_WORK_POINT ? profile->elapsed / SECOND * 50 : section->visits / 10, 10);
    if (section->point == CPU_WORK_POINT && !profile->origin.has_whole_runs && why_work_misleads(profile))
        doubt(section, "CPU work may not track progress here; add a progress point");
    if (profile->deadline_waits > many)
        doubt(section, "it paces itself by the real clock, which bends the gain");
    if (profile->outside_peer_waits > many)
        doubt(section, "load from outside the tree did not pause, which may bend the gain");
    if (section->metric == METRIC_LATENCY && profile->points.items[section->point].polled_marks &&
        section->mean_latency_ms * MILLISECOND < 5 * (double)profile->origin.interval)
        doubt(section, "its marks were polled, which is coarse for so short a latency");
    bool rounds_are_short = section->point != CPU_WORK_POINT && section->rate_per_s > SHORT_ROUNDS_PER_S;
    if (rounds_are_short && profile->hidden_waits > 10 * (double)report->experiments)
        doubt(section, "its waits are too short to find; describe them with CORK_WAIT_BEGIN");
}

static void explain_neighbours(struct report *report) {
    enum { BUSY_PCT = 10 };
    double stolen_pct = profile_stolen_pct(report->profile);
    if (stolen_pct < BUSY_PCT || !report->experiments) return;
    NOTE(report,
         "The machine was busy: something else took %.0f%% of the CPU time that the program wanted. The "
         "intervals allow for that; a quieter machine would narrow them.",
         stolen_pct);
    vec_each (section, &report->sections)
        vec_each (finding, &section->findings)
            if (finding->verdict == VERDICT_HELPS && !*finding->caveat)
                finding->caveat = "the machine was busy, which tends to lower a gain";
}

static void explain_losses(struct report *report) {
    const double *lost = report->profile->lost;
    if (lost[LOST_SAMPLES] > report->profile->samples / 100)
        NOTE(report,
             "%.0f samples were lost because the recorder fell behind. Use a longer --interval, or fewer "
             "marks.",
             lost[LOST_SAMPLES]);
    if (lost[LOST_VISITS])
        NOTE(report, "%.0f visits were not counted because there were too many points. Use fewer names.",
             lost[LOST_VISITS]);
    if (lost[LOST_THREADS])
        NOTE(report,
             "%.0f threads were not profiled because too many ran at once. Gains may be wrong; use fewer "
             "threads.",
             lost[LOST_THREADS]);
}

static void explain_breakdown(struct report *report) {
    const struct profile *profile = report->profile;
    const struct scope_row *worst = NULL;
    double unbalanced = 0;
    vec_each (row, &report->breakdown.merged_scopes) {
        unbalanced += row->totals.unbalanced;
        if (!worst || row->totals.unbalanced > worst->totals.unbalanced) worst = row;
    }
    if (worst && unbalanced)
        NOTE(report,
             "Scopes were unbalanced %.0f time%s, most often \"%s\". One that is never left ends with the "
             "scope "
             "round it, or its thread. Leave each on the thread that entered it.",
             unbalanced, unbalanced == 1 ? "" : "s",
             profile_text_of(profile, scope_tree_path(&profile->scopes, worst->path).name));
    if (profile->lost[LOST_SCOPES])
        NOTE(report,
             "%.0f calls of scopes were not counted, as they were over %d deep, or had too many paths.",
             profile->lost[LOST_SCOPES], DEEPEST_SCOPE);
    if (profile->lost[LOST_INSTANTS])
        NOTE(report, "%.0f events came too fast to be kept. Use CORK_PROGRESS for what happens so often.",
             profile->lost[LOST_INSTANTS]);
    if (profile->lost[LOST_ALLOCATIONS] || (profile->has_gaps && report->breakdown.sites.count))
        NOTE(report, "Some samples of the heap were lost, so its figures may be too low or too high.");
}

static void explain_omissions(struct report *report) {
    const struct profile *profile = report->profile;
    if (profile->has_gaps || profile->is_unfinished)
        NOTE(report, "Part of the trace is missing. These figures are from what is left.");
    if (profile->unnamed_samples > profile->samples / 100)
        NOTE(report, "%.0f%% of the samples lost their names with that part, so shares of time are too low.",
             fmin(100 * profile->unnamed_samples / profile->samples, 100));
    size_t voided = 0;
    vec_each (experiment, &profile->experiments) voided += experiment->paused_too_long;
    if (voided)
        NOTE(report,
             "%zu experiment%s needed a pause of over 0.5 s, which Cork never makes, and could not be used. "
             "Try lower --speedups.",
             voided, voided == 1 ? "" : "s");
    if (report->skipped_sections)
        NOTE(report,
             "There are too many points to work out the gains for %zu of them. Name one with --point.",
             report->skipped_sections);
}

static void explain_coz(struct report *report) {
    if (report->experiments)
        NOTE(report,
             "This is a Coz profile. Its gains hold for the times when each line runs, and rest on Coz's "
             "delays, whose errors the intervals do not cover.");
    else
        NOTE(report, "This Coz profile holds no experiment that has both visits and a baseline. Run Coz for "
                     "longer, or record with cork-record.");
}

void notes_add(struct report *report) {
    const struct profile *profile = report->profile;
    vec_each (note, &profile->notes.keys) NOTE(report, "%s", note->bytes);
    vec_each (note, &profile->mismatches.keys) NOTE(report, "%s", note->bytes);
    explain_omissions(report);
    explain_breakdown(report);
    if (profile->failed_signal)
        NOTE(report, "The command was killed by signal %" PRId64 "; this covers the run up to then.",
             profile->failed_signal);
    if (profile->failed_status)
        NOTE(report, "The command failed with status %" PRId64 "; this covers the run up to then.",
             profile->failed_status);
    if (profile->coz_files) explain_coz(report);
    /* The recorder has already said why there is nothing. */
    if (profile->coz_files || (!profile->samples && profile->notes.keys.count)) return;

    if (explain_samples(report) && !profile->hit_max_size) explain_experiments(report);
    vec_each (section, &report->sections) explain_section(report, section);
    if (profile->points.count == 1 && profile->samples_with_target) explain_no_progress(report);
    explain_neighbours(report);
    explain_losses(report);
}
