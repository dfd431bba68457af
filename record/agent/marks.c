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

static void visit(uintptr_t site, const char *name, enum visit_mark mark, int64_t count) {
    if (count <= 0) return;
    int point = point_named(name ? name : "");
    if (point < 0) {
        count_lost(LOST_VISITS, count);
        return;
    }
    struct shm_value_event event = {
        {.type = SHM_VISIT, .size = sizeof event, .kind = (uint16_t)mark, .detail = (uint16_t)point}, count};
    if (send_visit(site, &event)) return;
    /* Its time is lost, but the total stays exact. */
    atomic_fetch_add(&shm->points[point].merged[mark], count);
    STORE(shm->any_merged, true);
}

EXPORT void cork_mark_v1(int kind, const void *subject, uint64_t value);

void cork_mark_v1(int kind, const void *subject, uint64_t value) {
    if (!attach()) return;
    if (!this_thread) attach_stranger();
    uintptr_t site = CALLER->return_address;
    switch (kind) {
    case CORK_PROGRESS_: visit(site, subject, MARK_PROGRESS, (int64_t)value); break;
    case CORK_BEGIN_: visit(site, subject, MARK_BEGIN, 1); break;
    case CORK_END_: visit(site, subject, MARK_END, 1); break;
    default: break; /* from a newer header */
    }
}
