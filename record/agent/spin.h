/* Tells from a signal's context whether the thread is in a spin-wait.
 *
 * It is if it stands in a loop round a hint to the processor, such as `pause`, or in one that was once seen
 * to change no register. */
#ifndef RECORD_AGENT_SPIN_H
#define RECORD_AGENT_SPIN_H

#include "record/agent/host.h"

enum { SPIN_LOOPS = 8 };

/* Starts zeroed. */
struct spin_watch {
    int streak;             /* how many looks in a row have found it spinning */
    volatile bool declared; /* in a call that is known to spin */
    int64_t unspent;        /* time in this streak that has not yet been set against debt */
    uintptr_t last_pc;
    uint64_t last_registers; /* a hash */
    struct spin_loop {
        uintptr_t first, last;
    } loops[SPIN_LOOPS];
    unsigned loops_seen;
};

bool spin_check(struct spin_watch *watch, const ucontext_t *context);

#endif
