/* Serves the web page and the timeline to this machine's browser. */
#ifndef ANALYZE_SERVER_H
#define ANALYZE_SERVER_H

#include "formats/base/basics.h"

struct served {
    char *bytes;
    size_t size;
};

/* Prints and opens the links, and returns on SIGINT, SIGTERM or SIGHUP. `timeline` may be NULL. */
bool server_run(struct served page, const struct served *timeline, struct error *error);

#endif
