#ifndef ANALYZE_RENDER_HTML_STYLE_H
#define ANALYZE_RENDER_HTML_STYLE_H

#include <stdio.h>

/* Writes the page's style sheet. A verdict's name is a class, which sets the colour --tone. */
void html_write_style(FILE *out);

#endif
