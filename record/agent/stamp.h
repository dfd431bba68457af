/* Stamps carry virtual time from a thread to the ones that it wakes.
 *
 * They live in a hashed table, under a key that names the object: its address, or something that the kernel
 * knows it by. Two objects may share a stamp, which does little harm since every waker has just paid. */
#ifndef RECORD_AGENT_STAMP_H
#define RECORD_AGENT_STAMP_H

#include "record/agent/credit.h"

/* The high byte of a key, for objects that have no address. */
enum key_space {
    KEY_ADDRESS,
    KEY_THREAD,     /* a thread has ended */
    KEY_SPAWN,      /* a process has started a child */
    KEY_FORKED,     /* a process was forked, and may exec */
    KEY_CHILD_EXIT, /* a child of a process has ended */
    KEY_SIGNAL,     /* any signal was sent */
    KEY_HANG_UP,    /* any channel was closed */
    KEY_DATA,       /* a channel was written */
    KEY_ROOM,       /* a channel was read */
};

/* NULL without a recorder. */
static inline struct shm_stamp *stamp_for(enum key_space space, uint64_t name) {
    if (!shm) return NULL;
    uint64_t hash = scramble((uint64_t)space << 56 ^ name) >> 40;
    bool is_of_process = space >= KEY_SPAWN && space <= KEY_HANG_UP;
    return is_of_process ? &shm->process_stamps[hash % SHM_PROCESS_STAMPS] : &shm->stamps[hash % SHM_STAMPS];
}

static inline struct shm_stamp *stamp_at(const volatile void *object) {
    return stamp_for(KEY_ADDRESS, (uintptr_t)object);
}

void stamp_leave(const struct account *account, struct shm_stamp *stamp, int64_t now);

/* For a barrier, which opens at the latest virtual time of all who came. */
void stamp_leave_latest(struct account *account, struct shm_stamp *stamp, int64_t now);

/* Whichever was left last. Either may be NULL. */
const struct shm_stamp *stamp_newer(const struct shm_stamp *a, const struct shm_stamp *b);

/* Ends a wait that began at `since`: the thread goes on from its waker's virtual time, or from its own if
 * that is later. Returns false, and does nothing, if nobody has left the stamp since then. */
bool stamp_take(struct account *account, const struct shm_stamp *stamp, int64_t since, int64_t now);

#endif
