#include "record/status_line.h"

#include "formats/base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define DOWN_AND_UP "\033D\033[A" /* scrolls, if the cursor is on the last row */
#define CLEAR_BELOW "\033[J"
#define CLEAR_ROW "\033[%d;1H\033[2K"

enum { FEWEST_ROWS = 4, FEWEST_COLUMNS = 20 };

void status_line_init(struct status_line *line, bool wanted) {
    const char *terminal = getenv("TERM");
    *line = (struct status_line){.enabled = wanted && isatty(STDERR_FILENO) && terminal &&
                                            strcmp(terminal, "dumb") != 0};
}

/* A background job must not draw, and a program that takes keys one at a time wants the whole screen. */
static bool may_draw(struct winsize *size) {
    struct termios modes;
    return tcgetpgrp(STDERR_FILENO) == getpgrp() && !tcgetattr(STDERR_FILENO, &modes) &&
           modes.c_lflag & ICANON && !ioctl(STDERR_FILENO, TIOCGWINSZ, size) && size->ws_row >= FEWEST_ROWS &&
           size->ws_col >= FEWEST_COLUMNS;
}

/* Each change is one write, so that none of the command's output can land inside it. */
void status_line_hide(struct status_line *line) {
    /* A resize may have moved the line, but never to above the cursor. */
    if (line->rows) fputs(SAVE_CURSOR "\033[r" RESTORE_CURSOR CLEAR_BELOW, stderr);
    line->rows = 0;
}

void status_line_show(struct status_line *line, const char *text) {
    struct winsize size;
    if (!line->enabled || !may_draw(&size)) {
        status_line_hide(line);
        return;
    }
    if (line->rows != size.ws_row) status_line_hide(line);
    if (!line->rows) {
        fprintf(stderr, DOWN_AND_UP SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR, size.ws_row - 1);
        line->rows = size.ws_row;
    }
    const char *no_colour = getenv("NO_COLOR");
    AUTO_FREE char *fitted = text_shortened(text, size.ws_col - 1U);
    fprintf(stderr, SAVE_CURSOR "\033[0m" CLEAR_ROW "%s%s" RESTORE_CURSOR, line->rows,
            no_colour && *no_colour ? "" : "\033[7m", fitted);
}
