/* The page's charts, as inline SVG. Their colours come from the style sheet. */
#ifndef ANALYZE_RENDER_HTML_PLOTS_H
#define ANALYZE_RENDER_HTML_PLOTS_H

#include "analyze/render/axes.h"

#include <stdio.h>

typedef VEC(const struct finding *) finding_vec;

/* A target's gain as a bar with its interval, and a diamond at what its share of time suggests. */
void plot_gain_bar(FILE *out, const struct finding *finding, struct axis gains);

void plot_curve(FILE *out, const struct finding *finding, struct axis gains);
void plot_share_against_gain(FILE *out, const finding_vec *findings);
void plot_latencies(FILE *out, const struct latency_view *view);
void plot_heap(FILE *out, const struct profile *profile, const struct heap_view *view);

#endif
