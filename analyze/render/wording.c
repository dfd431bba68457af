#include "analyze/render/wording.h"

#include "formats/base/text.h"

#include <math.h>
#include <string.h>

char *wording_gain_unit(const struct section *section, bool worse) {
    enum { NAME_WIDTH = 24 };
    AUTO_FREE char *name = text_shortened(section->name, NAME_WIDTH);
    if (section->metric == METRIC_LATENCY)
        return must_format("%s %s latency", worse ? "higher" : "lower", name);
    if (section->point == CPU_WORK_POINT) return must_format("%s run time", worse ? "more" : "less");
    return must_format("%s time per %s", worse ? "more" : "less", name);
}

/* Adding zero turns -0 into 0. */
static double to_step(double (*rounding)(double), double value, int decimals) {
    return rounding(value * pow(10, decimals)) / pow(10, decimals) + 0.0;
}

char *wording_interval(struct interval gain, bool negated) {
    if (negated) gain = (struct interval){-gain.value, -gain.high, -gain.low};
    int decimals = fabs(gain.value) < 9.95 && !(gain.high - gain.low > 10);
    double value = to_step(round, gain.value, decimals);
    if (isnan(gain.low)) return must_format("%.*f%%", decimals, value);
    /* Outwards, so that rounding never narrows an interval. */
    double low = to_step(floor, gain.low + 1e-6, decimals), high = to_step(ceil, gain.high - 1e-6, decimals);
    return must_format("%.*f%% (%.*f%s%.*f)", decimals, value, decimals, low, low < 0 ? " to " : "–",
                       decimals, high);
}

char *wording_number(double value) {
    if (!(value >= 100 && value < 1e18)) return must_format("%.3g", value);
    AUTO_FREE char *digits = must_format("%.0f", value);
    size_t count = strlen(digits);
    char *grouped = must_alloc(2 * count), *end = grouped;
    for (size_t i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0) *end++ = ',';
        *end++ = digits[i];
    }
    return grouped;
}

char *wording_percentiles_ms(const struct histogram *latencies) {
    AUTO_FREE char *p50 = wording_number(histogram_statistic(latencies, STATISTIC_P50) / MILLISECOND);
    AUTO_FREE char *p90 = wording_number(histogram_statistic(latencies, STATISTIC_P90) / MILLISECOND);
    AUTO_FREE char *p99 = wording_number(histogram_statistic(latencies, STATISTIC_P99) / MILLISECOND);
    return must_format("p50 %s ms, p90 %s ms, p99 %s ms", p50, p90, p99);
}

char *wording_waker_lines(const struct finding *finding, bool whole_paths) {
    char *list = must_copy("");
    for (const struct waker_line *line = finding->waker_lines;
         line < finding->waker_lines + WAKER_LINES && line->share_pct >= 1; line++) {
        AUTO_FREE char *earlier = list;
        bool is_cut = !whole_paths && line->target->kind == TARGET_LINE;
        list = must_format("%s%s%s %.0f%%", earlier, *earlier ? ", " : "",
                           is_cut ? path_base_name(line->target->name) : line->target->name, line->share_pct);
    }
    return list;
}
