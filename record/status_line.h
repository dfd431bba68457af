/* One live line at the foot of the terminal.
 *
 * The rows above it are made the terminal's scrolling region, so the command's own output, whole lines or
 * not, goes on there untouched. */
#ifndef RECORD_STATUS_LINE_H
#define RECORD_STATUS_LINE_H

#include "formats/base/basics.h"

struct status_line {
    bool enabled;
    int rows; /* of the terminal when the line was placed; 0 while it is hidden */
};

/* It is enabled only if standard error is a terminal that can show it. */
void status_line_init(struct status_line *line, bool wanted);
void status_line_show(struct status_line *line, const char *text);
void status_line_hide(struct status_line *line);

#endif
