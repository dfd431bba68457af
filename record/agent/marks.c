/* The other side of cork.h. */
#include "record/agent/attach.h"
#include "record/agent/real.h"
#include "record/agent/ring.h"
#include "record/agent/sync.h"
#include "share/include/cork.h"

#include <string.h>

/* Finds a point by its name's hash alone, adding it if it is new. Returns -1 if there are too many. */
static int point_named(const char *name) {
    uint64_t hash = 0;
    size_t length = 0;
    for (; name[length] && length < SHM_POINT_NAME_BYTES - 1; length++)
        hash = (hash ^ (unsigned char)name[length]) * UINT64_C(0x100000001b3) + 1;
    hash = scramble(hash) | 1;

    for (unsigned probe = 0; probe < SHM_POINTS; probe++) {
        unsigned index = ((hash >> 40) + probe) % SHM_POINTS;
        struct shm_point *point = &shm->points[index];
        uint64_t held = LOAD(point->name_hash);
        if (!held && atomic_compare_exchange_strong(&point->name_hash, &held, hash)) held = hash;
        if (held != hash) continue;
        /* Everyone who finds it unnamed writes the same name, so nobody waits. */
        if (!LOAD(point->named)) {
            memcpy(shm->point_names[index], name, length);
            STORE(point->named, true);
        }
        return (int)index;
    }
    return -1;
}

static bool send_visit(uintptr_t site, struct shm_value_event *visit) {
    struct thread *thread = thread_enter();
    if (!thread) return false;
    int64_t now = visit->event.time = sync_arrive(thread, site);
    visit->event.credit = thread->account.credit;
    bool sent = ring_send(thread->account.ring, &visit->event);
    sync_depart(thread, now);
    return sent;
}

static void visit(uintptr_t site, const char *name, enum visit_mark mark, uint8_t flags, int64_t value) {
    int64_t count = flags & VISIT_HAS_ID ? 1 : value;
    if (count <= 0) return;
    int point = point_named(name ? name : "");
    if (point < 0) {
        count_lost(LOST_VISITS, count);
        return;
    }
    struct shm_value_event event = {{.type = SHM_VISIT,
                                     .flags = flags,
                                     .size = sizeof event,
                                     .kind = (uint16_t)mark,
                                     .detail = (uint16_t)point},
                                    value};
    if (send_visit(site, &event)) return;
    /* Its time is lost, but the total stays exact. */
    atomic_fetch_add(&shm->points[point].merged[mark], count);
    STORE(shm->any_merged, true);
}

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

EXPORT void cork_mark_v1(int kind, const void *subject, uint64_t value);

void cork_mark_v1(int kind, const void *subject, uint64_t value) {
    if (!attach()) return;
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
    default: break; /* from a newer header */
    }
}
