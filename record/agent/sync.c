#include "record/agent/sync.h"

#include "record/agent/ring.h"

/* Shorter waits are not worth a stack in the trace. */
#define REPORTED_WAIT (50 * MICROSECOND)

void sync_forgive_unseen(struct thread *thread, int64_t now) {
    struct work_clock *clock = &thread->account.clock;
    work_done(clock, now);
    if (!clock->unseen_wait) return;
    thread->segments.held_unseen_wait = true;
    credit_forgive(&thread->account, clock->unseen_wait, CAUSE_UNSEEN_WAIT, now);
    clock->unseen_wait = 0;
}

static int64_t arrive(struct thread *thread, uintptr_t site, bool ends_segment, enum delay_cause cause) {
    int64_t now = host_now();
    thread->meetings++;
    if (ends_segment && LOAD(shm->plan.experiment)) {
        sync_forgive_unseen(thread, now);
        segment_turn(&thread->segments, &thread->account, site, now);
    } else {
        thread->account.promise = 0;
    }
    return credit_pay(&thread->account, cause, now);
}

int64_t sync_arrive(struct thread *thread, uintptr_t site) {
    return arrive(thread, site, !thread->hurried, CAUSE_MARK);
}

void sync_depart(struct thread *thread, int64_t now) {
    if (!thread->hurried && LOAD(shm->plan.speedup_pct))
        segment_promise(&thread->segments, &thread->account, now);
    thread_leave(thread);
}

void sync_wake(const struct wrapper_frame *caller, struct shm_stamp *stamp) {
    struct thread *thread = thread_enter();
    if (!thread) return;
    int64_t now = arrive(thread, caller->return_address, !thread->hurried, CAUSE_WAKE);
    if (stamp) stamp_leave(&thread->account, stamp, now);
    sync_depart(thread, now);
}

struct wait wait_begin(const struct wrapper_frame *caller, enum wait_kind kind) {
    struct wait wait = {thread_enter(), caller, kind, 0};
    if (!wait.thread) return wait;
    wait.since = arrive(wait.thread, caller->return_address, true, CAUSE_WAIT);
    wait.thread->account.clock.waiting = true;
    thread_leave(wait.thread);
    return wait;
}

void wait_wakes(const struct wait *wait, struct shm_stamp *stamp) {
    if (wait->thread) stamp_leave(&wait->thread->account, stamp, wait->since - 1);
}

void wait_at_barrier(const struct wait *wait, struct shm_stamp *stamp) {
    if (!wait->thread || !thread_enter()) return;
    stamp_leave_latest(&wait->thread->account, stamp, wait->since);
    thread_leave(wait->thread);
}

/* Returns whether the wait was in the target. */
static bool report(const struct wait *wait, int32_t waker, int64_t now) {
    struct thread *thread = wait->thread;
    if (now - wait->since < REPORTED_WAIT) return false;
    struct shm_stack_event *event = &thread->scratch;
    event->event = (struct shm_event){
        .type = SHM_WAIT, .kind = (uint16_t)wait->kind, .time = now, .credit = thread->account.credit};
    event->wait.duration = now - wait->since;
    event->wait.waker = waker;
    bool in_target = unwind(registers_of_caller(wait->caller), thread->stack, event);
    if (!ring_send(thread->account.ring, &event->event)) count_lost(LOST_WAITS, 1);
    return in_target;
}

/* Enters the agent again after the call. A signal handler may have forked meanwhile. */
static bool resume(const struct wait *wait, int64_t *now) {
    if (!wait->thread || wait->thread != this_thread) return false;
    wait->thread->account.clock.waiting = false;
    if (!thread_enter()) return false;
    *now = host_now();
    work_waited(&wait->thread->account.clock, *now - wait->since);
    return true;
}

void wait_end_woken(const struct wait *wait, const struct shm_stamp *stamp) {
    int64_t now;
    if (!resume(wait, &now)) return;
    struct account *account = &wait->thread->account;
    bool stamped = stamp_take(account, stamp, wait->since, now);
    if (!stamped && now - wait->since >= REPORTED_WAIT)
        credit_forgive(account, now - wait->since, CAUSE_UNSEEN_WAIT, now);
    if (credit_in_debt(account)) credit_catch_up(account, now);
    report(wait, stamped ? LOAD(stamp->waker) : 0, now);
    sync_depart(wait->thread, now);
}

void wait_end_outside(const struct wait *wait) {
    int64_t now;
    if (!resume(wait, &now)) return;
    report(wait, 0, now);
    sync_depart(wait->thread, credit_pay_asleep(&wait->thread->account, now));
}
