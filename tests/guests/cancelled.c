/* Cancels threads in the middle of waits, and of plain work. */
#include "guest.h"

#include <semaphore.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t nothing;
static int ends[2];
static _Atomic int cleaned;

static void clean(void *way) {
    cleaned++;
    if (!way) pthread_mutex_unlock(&lock);
}

static void *wait_for_ever(void *way) {
    char byte;
    pthread_cleanup_push(clean, way);
    if (!way) pthread_mutex_lock(&lock);
    while (!way) pthread_cond_wait(&never, &lock);
    if ((long)way == 1) sem_wait(&nothing);
    if ((long)way == 2) MUST(read(ends[0], &byte, 1) == 1);
    if ((long)way == 3) sleep(100);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL); /* NOLINT(cert-pos47-c) */
    work_for_ever(NULL);
    pthread_cleanup_pop(0);
    return NULL;
}

int main(void) {
    MUST(!sem_init(&nothing, 0, 0) && !pipe(ends));
    int cancelled = 0;
    for (long i = 0; i < 100; i++) {
        void *result;
        pthread_t thread = start(wait_for_ever, (void *)(i % 5));
        work(2);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        cancelled += result == PTHREAD_CANCELED;
    }
    SHOW(cancelled);
    SHOW(cleaned);
    SHOW(pthread_mutex_trylock(&lock));
}
