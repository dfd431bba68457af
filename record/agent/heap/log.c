#include "record/agent/heap/log.h"

#include "record/agent/raw_syscall.h"
#include "record/agent/thread.h"

#include <string.h>

static uint64_t word_of(const struct shm_event *event, size_t index) {
    uint64_t word;
    memcpy(&word, (const char *)event + index * sizeof word, sizeof word);
    return word;
}

bool heap_log_send(struct shm_event *event, struct shm_heap_news *news) {
    const struct thread *thread = this_thread;
    news->pid = thread && !thread->lent ? thread->pid : (int32_t)raw_syscall(SYS_getpid);
    news->tid = thread ? thread->account.tid : 0;
    event->time = host_now();

    /* A lost free would look like a leak, so new samples leave room for them. */
    size_t room = event->type == SHM_ALLOCATED ? SHM_HEAP_LOG_BYTES / 4 * 3 : SHM_HEAP_LOG_BYTES;
    size_t words = event->size / sizeof(uint64_t);
    struct shm_heap_log *log = &shm->heap_log;
    uint64_t at;
    do {
        uint64_t drained = LOAD(log->drained);
        at = LOAD(log->taken);
        if (at + words - drained > room / sizeof(uint64_t)) return false;
    } while (!atomic_compare_exchange_weak(&log->taken, &at, at + words));

    STORE(*shm_heap_word(log, at),
          word_of(&(struct shm_event){.type = SHM_UNFINISHED, .size = event->size}, 0));
    for (size_t i = 1; i < words; i++) STORE(*shm_heap_word(log, at + i), word_of(event, i));
    STORE(*shm_heap_word(log, at), word_of(event, 0));
    return true;
}
