/* Finds jumps and calls in machine code, by their bytes alone. A match must also lead somewhere known, which
 * other bytes seldom do. */
#ifndef RECORD_CODE_BRANCHES_H
#define RECORD_CODE_BRANCHES_H

#include "record/code/module.h"

/* Whether a short jump between `start` and `limit` leads back to `start`. */
bool branches_loop_to(struct module *module, uint64_t start, uint64_t limit);

struct call {
    uint64_t at, callee; /* 0 for none */
};

struct call branches_first_call(struct module *module, uint64_t start, uint64_t limit);

#endif
