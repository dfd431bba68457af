/* The file that the trace goes to. An earlier trace is moved aside only once the command has started. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include "formats/base/basics.h"

struct output {
    int fd;
    char *name;              /* as the user would type it */
    char *path, *draft_path; /* the draft is NULL once it has its name, and for a pipe or a device */
};

/* `pattern` may hold %p. */
bool output_open(struct output *output, const char *pattern, struct error *error);

/* Gives the file its name, keeping an earlier one as NAME.old. If that fails, the draft's name stands. */
void output_publish(struct output *output);

/* Removes the file if it was never published. */
void output_close(struct output *output);

#endif
