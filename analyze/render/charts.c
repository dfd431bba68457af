#include "analyze/render/charts.h"

#include "analyze/render/chart.h"
#include "formats/base/output_file.h"
#include "formats/gnuplot.h"

enum { MOST_SECTIONS = 8, MOST_TARGETS = 60 };

static const struct chart_kind {
    const char *name;
    void (*write)(const struct chart *chart);
    size_t usual_limit;
    bool needs_experiments;
} kinds[] = {{"overview", chart_overview, 10, false}, {"curves", chart_curves, 6, true}};

/* So that a chart with nothing on it says why. */
static void write_empty(const struct chart *chart) {
    chart_begin(chart, 2 * CHART_HEADING_HEIGHT, "No experiments to show");
    if (chart->report->notes.count)
        chart_label(chart, chart->report->notes.items[0], 125, "at screen 0.02, 0.35");
    fputs("unset border; unset tics\nplot [0:1][0:1] -1\n", chart->script);
    gnuplot_end(chart->script);
}

static bool write_chart(const char *folder, struct chart *chart, const struct chart_kind *kind, size_t limit,
                        struct error *error) {
    AUTO_FREE char *script_name = must_format("%s.gp", chart->name);
    struct output_file file;
    if (!output_file_open(&file, folder, script_name, error)) return false;
    chart->script = file.stream;
    vec_each (finding, &chart->section->findings) {
        bool wanted =
            finding->curve.experiments || (!kind->needs_experiments && !chart->section->experiments);
        if (wanted && chart->findings.count < MIN(limit ? limit : kind->usual_limit, MOST_TARGETS))
            vec_push(&chart->findings, finding);
    }
    (chart->findings.count ? kind->write : write_empty)(chart);
    vec_deinit(&chart->findings);
    return output_file_commit(&file, error);
}

bool charts_write(const char *folder, const struct report *report, size_t limit, bool *drawn,
                  struct error *error) {
    *drawn = true;
    for (size_t i = 0;
         i < MIN(report->sections.count, MOST_SECTIONS) && (!i || report->sections.items[i].is_measured);
         i++) {
        for (const struct chart_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
            /* Names come from the trace, so they never go into a path. */
            AUTO_FREE char *name = i ? must_format("%s-%zu", kind->name, i + 1) : must_copy(kind->name);
            if (!write_chart(
                    folder,
                    &(struct chart){.name = name, .report = report, .section = &report->sections.items[i]},
                    kind, limit, error))
                return false;
            enum gnuplot_result result = gnuplot_run(folder, name);
            if (result == GNUPLOT_FAILED)
                return fail(error, "gnuplot could not draw %s/%s.gp; it must be version 5.2 or later", folder,
                            name);
            *drawn &= result == GNUPLOT_DREW;
        }
    }
    return true;
}
