#include "analyze/render/advice.h"

#include "analyze/render/wording.h"
#include "formats/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SCREEN_ROWS = 23, SCREEN_SECTIONS = 3, INDENT = 4, HOT_PCT = 10 };

#define PLAIN ""
#define BOLD "1"
#define DIM "2"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"

/* With no stream, it only counts rows. */
struct page {
    FILE *out;
    struct advice_style style;
    size_t rows;
    bool has_shown_blocked_time; /* it is the same for every point */
};

/* Prints one row, cut to fit, and frees the text. */
static void row(struct page *page, const char *colour, size_t indent, char *text) {
    AUTO_FREE char *fitted = text_shortened(text, page->style.width - indent);
    free(text);
    page->rows++;
    if (!page->out) return;
    if (page->style.colour && *colour)
        fprintf(page->out, "%*s\033[%sm%s\033[0m\n", (int)indent, "", colour, fitted);
    else
        fprintf(page->out, "%*s%s\n", (int)indent, "", fitted);
}

/* Prints as many rows as the text needs, indenting the later ones to `hang`, and frees it. */
static void paragraph(struct page *page, const char *colour, size_t indent, size_t hang, char *text) {
    AUTO_FREE char *clean = text_printable(text);
    free(text);
    for (const char *rest = clean; *rest; rest += strspn(rest, " "), indent = hang) {
        size_t size = 0, last_space = 0;
        for (size_t width = indent; rest[size] && width < page->style.width; width++) {
            size += utf8_length(rest + size);
            if (rest[size] == ' ' || !rest[size]) last_space = size;
        }
        if (last_space) size = last_space;
        row(page, colour, indent, must_format("%.*s", (int)size, rest));
        rest += size;
    }
}

static void blank_row(struct page *page) {
    row(page, PLAIN, 0, must_copy(""));
}

static void print_heading(struct page *page, const struct report *report) {
    const struct profile *profile = report->profile;
    if (profile->origin.command) row(page, BOLD, 0, must_copy(profile->origin.command));
    AUTO_FREE char *samples = wording_number(profile->samples);
    AUTO_FREE char *runs = profile->runs > 1 ? must_format(" in %u runs", profile->runs) : must_copy("");
    char *line = must_format("%.1f s%s on %" PRId64 " CPU%s, %s %s samples, %zu experiment%s",
                             profile->elapsed / SECOND, runs, profile->origin.cpus,
                             profile->origin.cpus == 1 ? "" : "s", samples,
                             profile->origin.sampler ? profile->origin.sampler : "", report->experiments,
                             report->experiments == 1 ? "" : "s");
    if (isfinite(report->slowdown)) {
        AUTO_FREE char *earlier = line;
        line = must_format("%s (%.2f× as long)", earlier, report->slowdown);
    }
    vec_each (label, &profile->labels.keys) {
        AUTO_FREE char *earlier = line;
        line = must_format("%s, %s", earlier, label->bytes);
    }
    paragraph(page, DIM, 0, 0, line);
}

static char *section_title(const struct section *section) {
    AUTO_FREE char *count = wording_number(section->visits);
    AUTO_FREE char *visits =
        must_format("%s %s%s", count, section->metric == METRIC_LATENCY ? "request" : "visit",
                    section->visits == 1 ? "" : "s");
    AUTO_FREE char *rate = wording_number(section->rate_per_s);
    AUTO_FREE char *latency = wording_number(section->mean_latency_ms);
    if (section->point == CPU_WORK_POINT)
        return must_format("Throughput of " CPU_WORK_NAME ": %.1f s of CPU time", section->visits / 1000);
    if (section->metric == METRIC_LATENCY && isfinite(section->mean_latency_ms))
        return must_format("Latency of \"%s\": %s, %s ms on average, %.2f in flight", section->name, visits,
                           latency, section->mean_in_flight);
    if (section->metric == METRIC_LATENCY) return must_format("Latency of \"%s\": %s", section->name, visits);
    if (!isfinite(section->rate_per_s)) return must_format("Throughput of \"%s\": %s", section->name, visits);
    return must_format("Throughput of \"%s\": %s, %s a second", section->name, visits, rate);
}

static char *where_gain_stops(const struct curve *curve) {
    struct shape shape = curve->shape;
    int most_tried = vec_last(&curve->levels)->speedup_pct;
    if (curve->levels.count < 2) return must_copy("");
    if (shape.knee_pct >= most_tried || shape.slope_after >= shape.slope)
        return must_format("; still pays at %d%%", most_tried);
    const char *change = shape.slope_after > 0 ? "slows" : shape.slope_after < 0 ? "reverses" : "stops";
    bool at_least_tried = shape.knee_pct <= curve->levels.items[0].speedup_pct;
    return must_format("; the gain %s %s %.0f%%", change, at_least_tried ? "by" : "at", shape.knee_pct);
}

static void print_gain(struct page *page, const struct section *section, const struct finding *finding) {
    const struct curve *curve = &finding->curve;
    bool hurts = finding->verdict == VERDICT_HURTS;
    AUTO_FREE char *gain = wording_interval(curve->headline_gain_pct, hurts);
    AUTO_FREE char *unit = wording_gain_unit(section, hurts);
    AUTO_FREE char *stops = where_gain_stops(curve);
    AUTO_FREE char *start = must_format("%d%% faster here →", curve->headline_speedup_pct);
    if (finding->verdict == VERDICT_HELPS)
        paragraph(page, GREEN, INDENT, INDENT, must_format("%s %s %s%s", start, gain, unit, stops));
    else if (hurts)
        paragraph(page, RED, INDENT, INDENT,
                  must_format("%s %s %s; it adds to contention", start, gain, unit));
    else if (finding->verdict == VERDICT_NO_EFFECT)
        paragraph(page, YELLOW, INDENT, INDENT,
                  must_format("%s %s: %s", start, gain,
                              finding->time_pct >= HOT_PCT ? "hot, but it does not matter" : "no effect"));
    else
        paragraph(page, DIM, INDENT, INDENT,
                  must_format("%s %s: unsure, after %zu experiment%s", start, gain, curve->experiments,
                              curve->experiments == 1 ? "" : "s"));
}

static void print_finding(struct page *page, const struct section *section, const struct finding *finding) {
    AUTO_FREE char *share =
        isfinite(finding->time_pct)
            ? must_format("%.*f%% of the time", finding->time_pct < 9.95, finding->time_pct)
            : must_copy("");
    bool names_function = finding->target->kind == TARGET_LINE && *finding->function;
    AUTO_FREE char *place =
        must_format("%2zu. %s%s%s", finding->rank, finding->label, names_function ? " in " : "",
                    names_function ? finding->function : "");
    size_t room = page->style.width - MIN(text_width(share), page->style.width / 2) - 2;
    AUTO_FREE char *fitted = text_shortened(place, room);
    row(page, BOLD, 0, must_format("%s%*s  %s", fitted, (int)(room - text_width(fitted)), "", share));

    if (*finding->source) row(page, PLAIN, INDENT, must_copy(finding->source));
    if (!finding->curve.experiments) return;
    print_gain(page, section, finding);
    const struct percentile_gains *gains =
        finding->verdict == VERDICT_HELPS ? finding_percentiles(finding) : NULL;
    if (gains) {
        AUTO_FREE char *p50 = wording_interval(gains->gain_pct[STATISTIC_P50], false);
        AUTO_FREE char *p90 = wording_interval(gains->gain_pct[STATISTIC_P90], false);
        AUTO_FREE char *p99 = wording_interval(gains->gain_pct[STATISTIC_P99], false);
        paragraph(page, GREEN, INDENT, INDENT,
                  must_format("at %d%%: p50 %s, p90 %s, p99 %s", gains->speedup_pct, p50, p90, p99));
    }
    if (*finding->caveat) paragraph(page, YELLOW, INDENT, INDENT + 2, must_format("! %s", finding->caveat));
}

static void print_blocked_time(struct page *page, const struct finding *finding) {
    AUTO_FREE char *lines = wording_waker_lines(finding, false);
    paragraph(page, DIM, INDENT, INDENT + 2,
              must_format("%s: blocked %.0f%% of the time, an upper bound%s%s", finding->label,
                          finding->time_pct, *lines ? "; its wakers ran " : "", lines));
}

/* A function or a kind of wait, below the lines. */
static void print_brief(struct page *page, const struct finding *finding) {
    AUTO_FREE char *gain = wording_interval(finding->curve.headline_gain_pct, false);
    AUTO_FREE char *label = text_shortened(finding->label, page->style.width / 2);
    paragraph(page, finding->verdict == VERDICT_HELPS ? GREEN : DIM, INDENT, INDENT + 2,
              must_format("%s: %d%% faster → %s, %s%s%s", label, finding->curve.headline_speedup_pct, gain,
                          verdict_names[finding->verdict], *finding->caveat ? "; " : "", finding->caveat));
}

/* The hottest of the findings from `first` on that an ordinary profiler would wrongly send the user to. */
static const struct finding *false_hotspot(const struct section *section, size_t first) {
    const struct finding *hottest = NULL;
    for (size_t i = first; i < section->findings.count; i++) {
        const struct finding *finding = &section->findings.items[i];
        bool worthless = finding->verdict == VERDICT_NO_EFFECT || finding->verdict == VERDICT_HURTS;
        if (worthless && finding->target->kind == section->findings.items[0].target->kind &&
            finding->time_pct >= HOT_PCT && (!hottest || finding->time_pct > hottest->time_pct))
            hottest = finding;
    }
    return hottest;
}

/* Returns how many it printed. */
static size_t print_other_kinds(struct page *page, const struct section *section, size_t first,
                                size_t limit) {
    size_t shown[TARGET_KINDS] = {0}, blocked = 0;
    for (size_t i = first; i < section->findings.count; i++) {
        const struct finding *finding = &section->findings.items[i];
        enum target_kind kind = finding->target->kind;
        bool is_blocked_time = finding->target->is_ended_by_thread && !page->has_shown_blocked_time &&
                               (page->style.limit || finding->time_pct >= HOT_PCT);
        bool is_news = page->style.limit ? finding->curve.experiments > 0 : finding->verdict == VERDICT_HELPS;
        if (is_blocked_time
                ? blocked == limit
                : !is_news || kind == section->findings.items[0].target->kind || shown[kind] == limit)
            continue;
        if (!blocked && !shown[TARGET_FUNCTION] && !shown[TARGET_WAIT])
            row(page, BOLD, 0, must_copy("Functions and waits"));
        (is_blocked_time ? print_blocked_time : print_brief)(page, finding);
        ++*(is_blocked_time ? &blocked : &shown[kind]);
    }
    page->has_shown_blocked_time = true;
    return blocked + shown[TARGET_FUNCTION] + shown[TARGET_WAIT];
}

static void print_section(struct page *page, const struct section *section, size_t limit) {
    blank_row(page);
    row(page, BOLD, 0, section_title(section));
    if (section->metric == METRIC_LATENCY && section->latencies->count > 0)
        row(page, PLAIN, 0, wording_percentiles_ms(section->latencies));
    if (!section->is_measured || !section->findings.count) return;

    size_t shown = 0;
    vec_each (finding, &section->findings) {
        bool filler = !page->style.limit && section->experiments && finding->curve.experiments < 2 && shown;
        if (shown == limit || filler || finding->target->kind != section->findings.items[0].target->kind ||
            finding->target->is_ended_by_thread)
            break;
        print_finding(page, section, finding);
        shown++;
    }
    const struct finding *hotspot = page->style.limit ? NULL : false_hotspot(section, shown);
    if (hotspot) print_finding(page, section, hotspot);
    shown += (hotspot != NULL) +
             print_other_kinds(page, section, shown, page->style.limit ? limit : MIN(limit, 2));
    if (shown < section->findings.count)
        row(page, DIM, INDENT, must_copy("--limit N shows more targets, and --csv DIR has them all"));
}

static void print_report(struct page *page, const struct report *report, size_t limit) {
    print_heading(page, report);
    size_t shown = page->style.limit ? report->sections.count : MIN(report->sections.count, SCREEN_SECTIONS);
    for (size_t i = 0; i < shown; i++) print_section(page, &report->sections.items[i], limit);
    if (shown < report->sections.count)
        row(page, DIM, 0,
            must_format("%zu more points, such as \"%s\"; see them with --point or --limit",
                        report->sections.count - shown, report->sections.items[shown].name));
    if (report->notes.count) blank_row(page);
    vec_each (note, &report->notes)
        paragraph(page, YELLOW, 0, strlen("Note: "), must_format("Note: %s", *note));
}

void advice_print(FILE *out, const struct report *report, struct advice_style style) {
    size_t limit = style.limit ? style.limit : SCREEN_ROWS;
    for (; !style.limit && limit > 1; limit--) {
        struct page trial = {.style = style};
        print_report(&trial, report, limit);
        if (trial.rows <= SCREEN_ROWS) break;
    }
    print_report(&(struct page){.out = out, .style = style}, report, limit);
}
