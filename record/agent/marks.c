/* The other side of cork.h. */
#include "record/agent/attach.h"
#include "record/agent/real.h"
#include "record/agent/ring.h"
#include "record/agent/sync.h"
#include "record/agent/visit.h"
#include "share/include/cork.h"

static void begin_described_wait(const struct wrapper_frame *caller) {
    struct wait wait = wait_begin(caller, WAIT_LOCK);
    if (!wait.thread) return;
    wait_spins(&wait);
    wait.thread->described_wait = wait;
    wait.thread->waiting_frame = 0; /* it outlasts this call */
}

static void end_described_wait(const struct wrapper_frame *caller, const void *object) {
    if (!this_thread) return;
    struct wait wait = this_thread->described_wait;
    this_thread->described_wait.thread = NULL;
    wait.caller = caller;
    wait_end(&wait, stamp_at(object), ENDED_INSIDE);
}

/* An early return or an exception has skipped its end. */
static void abandon_described_wait(struct thread *thread) {
    thread->described_wait.thread = NULL;
    thread->account.clock.waiting = thread->spin.declared = false;
}

static void switch_recording(bool on) {
    struct thread *thread = settings.obeys_switch ? thread_enter() : NULL;
    if (!thread) return;
    int64_t now = host_now();
    if (atomic_exchange(&shm->paused, !on) == on)
        ring_send(thread->account.ring,
                  &(struct shm_event){
                      .type = SHM_SWITCH, .size = sizeof(struct shm_event), .kind = on, .time = now});
    if (!on) STORE(shm->plan.speedup_pct, 0);
    thread_leave(thread);
}

EXPORT void cork_mark_v1(int kind, const void *subject, uint64_t value);

void cork_mark_v1(int kind, const void *subject, uint64_t value) {
    if (this_thread ? host_is_closed() : !attach()) return;
    if (!this_thread) attach_stranger();
    if (this_thread && this_thread->described_wait.thread && kind != CORK_WAIT_END_ && kind != CORK_WAKE_)
        abandon_described_wait(this_thread);
    uintptr_t site = CALLER->return_address;
    switch (kind) {
    case CORK_PROGRESS_: visit(site, subject, MARK_PROGRESS, 0, (int64_t)value); break;
    case CORK_BEGIN_: visit(site, subject, MARK_BEGIN, 0, 1); break;
    case CORK_END_: visit(site, subject, MARK_END, 0, 1); break;
    case CORK_BEGIN_ID_: visit(site, subject, MARK_BEGIN, VISIT_HAS_ID, (int64_t)value); break;
    case CORK_END_ID_: visit(site, subject, MARK_END, VISIT_HAS_ID, (int64_t)value); break;
    case CORK_WAIT_BEGIN_: begin_described_wait(CALLER); break;
    case CORK_WAIT_END_: end_described_wait(CALLER, subject); break;
    case CORK_WAKE_: sync_wake(CALLER, stamp_at(subject)); break;
    case CORK_RECORD_START_: switch_recording(true); break;
    case CORK_RECORD_STOP_: switch_recording(false); break;
    default: break; /* from a newer header */
    }
}
