/* What every kind of lock does to virtual time.
 *
 * A lock that nobody has fought over lately costs a few loads: it ends no segment and reads no clock. */
#ifndef RECORD_AGENT_LOCK_H
#define RECORD_AGENT_LOCK_H

#include "record/agent/sync.h"

void lock_meet(const struct wrapper_frame *caller, struct shm_stamp *stamp, bool releasing);

static inline bool lock_is_calm(const volatile void *lock) {
    struct thread *thread = this_thread;
    if (!thread || !shm) return true;
    struct shm_stamp *stamp = stamp_at(lock);
    return __builtin_expect(!LOAD(stamp->waiters) && LOAD(stamp->contended_until) <= thread->sampled_at &&
                                !credit_in_debt(&thread->account),
                            true);
}

/* Call before trying to take a lock, and before releasing one. */
static inline void lock_touch(const struct wrapper_frame *caller, const volatile void *lock, bool releasing) {
    if (!lock_is_calm(lock)) lock_meet(caller, stamp_at(lock), releasing);
}

/* Bracket a call that waits for a lock which was found taken. */
struct wait lock_wait_begin(const struct wrapper_frame *caller, const volatile void *lock,
                            enum wait_kind kind);
void lock_wait_end(const struct wait *wait, const volatile void *lock, const struct shm_stamp *other,
                   bool timed_out);

#endif
