/* What every kind of lock does to virtual time.
 *
 * A lock that nobody has fought over lately costs a few loads: it ends no segment and reads no clock. */
#ifndef RECORD_AGENT_LOCK_H
#define RECORD_AGENT_LOCK_H

#include "record/agent/sync.h"

void lock_meet(const struct wrapper_frame *caller, struct shm_stamp *stamp, bool releasing);

/* Call before trying to take a lock, and before releasing one. */
static inline void lock_touch(const struct wrapper_frame *caller, const volatile void *lock, bool releasing) {
    struct thread *thread = this_thread;
    if (!thread) return;
    struct shm_stamp *stamp = stamp_at(lock);
    if (LOAD(stamp->waiters) || LOAD(stamp->contended_until) > thread->sampled_at ||
        credit_in_debt(&thread->account))
        lock_meet(caller, stamp, releasing);
}

/* Bracket a call that waits for a lock which was found taken. */
struct wait lock_wait_begin(const struct wrapper_frame *caller, const volatile void *lock,
                            enum wait_kind kind);
void lock_wait_end(const struct wait *wait, const volatile void *lock, const struct shm_stamp *other,
                   bool timed_out);

#endif
