/* What cork-record tells its user, during a recording and after it. */
#ifndef RECORD_MESSAGES_H
#define RECORD_MESSAGES_H

#include "record/session.h"

/* The text of the status line, for the caller to free. */
char *messages_status(const struct session *session, int64_t now);

/* Prints what went wrong that only the recorder can know, and puts it in the trace for the report. */
void messages_write_notes(struct session *session);

void messages_print_closing(const struct session *session, int64_t now);

/* While the command runs: says once if a breakpoint is bringing it to a crawl. */
void messages_warn_early(struct session *session);

#endif
