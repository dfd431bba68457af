#include "analyze/notes.h"

#include <inttypes.h>

#define NOTE(report, ...) vec_push(&(report)->notes, must_format(__VA_ARGS__))

enum { FEW_EXPERIMENTS = 10, FEW_SAMPLES = 20 };

/* Returns whether there was any code to experiment on. */
static bool explain_samples(struct report *report) {
    const struct profile *profile = report->profile;
    if (profile->samples < FEW_SAMPLES && profile->elapsed >= SECOND / 2 && !profile->samples_with_target) {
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
                     "Build that code with -g.");
    return profile->samples_with_target || profile->samples < FEW_SAMPLES;
}

static bool has_verdict(const struct report *report) {
    vec_each (section, &report->sections)
        vec_each (finding, &section->findings)
            if (finding->verdict != VERDICT_UNSURE) return true;
    return false;
}

static void explain_experiments(struct report *report) {
    const struct profile *profile = report->profile;
    if (profile->origin.command && !profile->origin.has_experiments)
        NOTE(report, "This was recorded with --no-experiments, so it shows where time goes but no gains. "
                     "Record without that option to get them.");
    else if (report->experiments < FEW_EXPERIMENTS &&
             !(profile->origin.has_chosen_targets && !profile->experiments.count &&
               profile->notes.keys.count))
        NOTE(report,
             "The run was too short: %.1f s held %zu experiment%s. Record 10 s or more, with a longer "
             "workload or --repeat N.",
             profile->elapsed / SECOND, report->experiments, report->experiments == 1 ? "" : "s");
    else if (report->experiments && !has_verdict(report))
        NOTE(report, "The run was too short for its noise, and no result is settled. Record for longer, or "
                     "name one line with --target.");
}

static void explain_section(struct report *report, const struct section *section) {
    const double *marks = report->profile->points.items[section->point].marks;
    if (section->metric == METRIC_LATENCY &&
        (!marks[MARK_BEGIN] || marks[MARK_END] > marks[MARK_BEGIN] || !marks[MARK_END]))
        NOTE(report,
             "\"%s\" has %.0f begins and %.0f ends, so its latency means nothing. Give each CORK_BEGIN one "
             "CORK_END with the same name.",
             section->name, marks[MARK_BEGIN], marks[MARK_END]);
    else if (!section->is_measured)
        NOTE(report,
             "\"%s\" had too few visits to measure: %.0f in %.1f s. Move its mark to where it is passed many "
             "times a second.",
             section->name, section->visits, report->profile->elapsed / SECOND);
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

void notes_add(struct report *report) {
    const struct profile *profile = report->profile;
    vec_each (note, &profile->notes.keys) NOTE(report, "%s", note->bytes);
    if (profile->failed_signal)
        NOTE(report, "The command was killed by signal %" PRId64 "; this covers the run up to then.",
             profile->failed_signal);
    if (profile->failed_status)
        NOTE(report, "The command failed with status %" PRId64 "; this covers the run up to then.",
             profile->failed_status);
    /* The recorder has already said why there is nothing. */
    if (!profile->samples && profile->notes.keys.count) return;

    if (explain_samples(report)) explain_experiments(report);
    vec_each (section, &report->sections) explain_section(report, section);
    if (profile->points.count == 1 && profile->samples_with_target)
        NOTE(report,
             "No progress visits, so CPU work stands for progress. If threads spin or run in the background, "
             "add CORK_PROGRESS(\"name\") from cork.h where a unit of work ends.");
    explain_losses(report);
}
