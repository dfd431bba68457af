#include "record/agent/lock.h"

#include "record/agent/weave.h"

/* A speedup may end the contention, and the lock must then still end segments, for when it is held decides
 * whether it is contended. */
#define CONTENTION_MEMORY (2 * SECOND)

void lock_meet(const struct wrapper_frame *caller, struct shm_stamp *stamp, bool releasing) {
    bool wakes = releasing && LOAD(stamp->waiters);
    bool contended = LOAD(stamp->contended_until) > this_thread->sampled_at && LOAD(shm->plan.experiment);
    if (wakes || (contended && !this_thread->hurried)) {
        sync_wake(caller, wakes ? stamp : NULL);
        return;
    }
    struct thread *thread = thread_enter();
    if (!thread) return;
    thread->meetings += contended;
    if (credit_in_debt(&thread->account)) {
        int64_t now = host_now();
        sync_forgive_unseen(thread, now);
        credit_pay(&thread->account, CAUSE_WAKE, now);
    }
    thread_leave(thread);
}

struct wait lock_wait_begin(const struct wrapper_frame *caller, const volatile void *lock,
                            enum wait_kind kind) {
    struct wait wait = wait_begin(caller, kind);
    if (!wait.thread) return wait;
    const struct cork_runtime *owner = runtime_with_lock(lock);
    if (owner) wait.kind = WAIT_GVL;
    if (owner && owner->times_turns) wait.flags |= SHM_WAIT_IS_CERTAIN;
    struct shm_stamp *stamp = stamp_at(lock);
    thread_stop_awaiting(wait.thread);
    atomic_fetch_add(&stamp->waiters, 1);
    wait.thread->awaited_lock = stamp;
    STORE(stamp->contended_until, wait.since + CONTENTION_MEMORY);
    return wait;
}

void lock_wait_end(const struct wait *wait, const volatile void *lock, const struct shm_stamp *other,
                   bool timed_out) {
    if (!wait->thread) return;
    if (wait->thread == this_thread) thread_stop_awaiting(wait->thread);
    wait_end_timed(wait, stamp_newer(stamp_at(lock), other), timed_out);
}
