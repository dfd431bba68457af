/* The loop that drives a session while the command runs. */
#ifndef RECORD_RUNS_H
#define RECORD_RUNS_H

#include "record/session.h"

/* Runs the command as often as was asked, and sets *status as waitpid would. Fails if it could not be
 * started. */
bool runs_record(struct session *session, int *status, struct error *error);

/* Ends the trace, after any notes. */
void runs_finish(struct session *session);

#endif
