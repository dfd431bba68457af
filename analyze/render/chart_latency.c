/* The distribution of latencies as it is, and with the top target sped up. */
#include "analyze/render/chart.h"
#include "analyze/render/wording.h"
#include "formats/gnuplot.h"

#include <math.h>

enum { HEIGHT = 440, FEWEST_COLUMNS = 30 };

static double bin_ms(int bin) {
    return exp2((double)bin / BINS_PER_DOUBLING) / MILLISECOND;
}

/* The outline of its columns, each `width` bins wide. */
static void write_outline(FILE *script, const char *name, const struct histogram *histogram, int width) {
    fprintf(script, "# milliseconds, percent of requests\n$%s << END\n", name);
    int first = histogram->first_bin, end = first + (int)histogram->bins.count;
    for (int column = first - first % width; column < end; column += width) {
        double count = 0;
        for (int bin = MAX(column, first); bin < MIN(column + width, end); bin++)
            count += histogram->bins.items[bin - first].count;
        double pct = 100 * count / histogram->count;
        fprintf(script, "%g 0\n%g %.3f\n%g %.3f\n%g 0\n", bin_ms(column), bin_ms(column), pct,
                bin_ms(column + width), pct, bin_ms(column + width));
    }
    fputs("END\n", script);
}

static void write_series(const struct chart *chart, const char *name, const char *label,
                         const struct histogram *histogram, const char *colour) {
    AUTO_FREE char *percentiles = wording_percentiles_ms(histogram);
    AUTO_FREE char *title = must_format("%s: %s, over %.0f requests", label, percentiles, histogram->count);
    fprintf(chart->script,
            "$%s with filledcurves y=0 fillstyle transparent solid 0.55 noborder linecolor rgb '%s' title ",
            name, colour);
    gnuplot_text(chart->script, title);
}

void chart_latency(const struct chart *chart) {
    const struct finding *top = chart->findings.count ? chart->findings.items[0] : NULL;
    const struct percentile_gains *gains = top ? finding_percentiles(top) : NULL;
    const struct histogram *plain = gains ? &gains->pooled.baseline : chart->section->latencies,
                           *fast = gains ? &gains->pooled.sped_up : plain;
    /* The axis leaves out a far tail that would squeeze the rest. */
    double least = fmin(histogram_statistic(plain, STATISTIC_P50), histogram_statistic(fast, STATISTIC_P50)) /
                   MILLISECOND / 30;
    double low = fmax(bin_ms(MIN(plain->first_bin, fast->first_bin)), least) / 1.3;
    double high = fmax(histogram_statistic(plain, STATISTIC_P99), histogram_statistic(fast, STATISTIC_P99)) /
                  MILLISECOND * 2;
    high = fmax(high, 2 * low);
    int width = MAX((int)(log2(high / low) * BINS_PER_DOUBLING / FEWEST_COLUMNS), 1);
    write_outline(chart->script, "plain", plain, width);
    if (gains) write_outline(chart->script, "fast", fast, width);

    AUTO_FREE char *title = must_format("Latency of each %s", chart->section->name);
    chart_begin(chart, HEIGHT, title);
    fprintf(chart->script,
            "set tmargin at screen 0.70; set lmargin at screen 0.09; set rmargin at screen 0.97\n"
            "set logscale x; set xrange [%g:%g]; set yrange [0:*]; set format y '%%g%%%%'; set xtics (",
            low, high);
    for (int decade = (int)floor(log10(low)); decade <= (int)ceil(log10(high)); decade++)
        fprintf(chart->script, "%g, %g, %g, ", pow(10, decade), 2 * pow(10, decade), 5 * pow(10, decade));
    fputs("1e12)\n"
          "set grid linetype 1 linecolor rgb '" CHART_GRID "'\n"
          "set key at screen 0.09, 0.82 left top reverse Left samplen 2 textcolor rgb '" CHART_INK "'\n"
          "set xlabel 'milliseconds' textcolor rgb '" CHART_INK
          "'; set ylabel 'requests' offset -1, 0 textcolor rgb '" CHART_INK "'\n"
          "plot ",
          chart->script);
    write_series(chart, "plain", gains ? "as it is, in the same experiments" : "as it is", plain,
                 chart_colour(VERDICT_UNSURE));
    if (gains) {
        AUTO_FREE char *label = must_format("%.40s %d%% faster", top->label, gains->speedup_pct);
        fputs(", ", chart->script);
        write_series(chart, "fast", label, fast, chart_colour(VERDICT_HELPS));
    }
    fputs("\n", chart->script);
    gnuplot_end(chart->script);
}
