/* Named threads that work, nap and wait. Exits 1 if any call is interrupted. */
#include "spin.h"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>

static sem_t ordered, served, never;

__attribute__((always_inline)) static inline void stir(void) {
    SPIN(2000);
}

static void *cook(void *unused) {
    pthread_setname_np(pthread_self(), "cook");
    while (!sem_wait(&ordered)) {
        stir();
        sem_post(&served);
    }
    exit(1);
    return unused;
}

static void *doze(void *unused) {
    pthread_setname_np(pthread_self(), "napper");
    while (!poll(NULL, 0, 30)) continue;
    exit(1);
    return unused;
}

static void *idle(void *unused) {
    sem_wait(&never);
    exit(1);
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (sem_init(&ordered, 0, 0) || sem_init(&served, 0, 0) || sem_init(&never, 0, 0) ||
        pthread_create(&thread, NULL, cook, NULL) || pthread_create(&thread, NULL, doze, NULL) ||
        pthread_create(&thread, NULL, idle, NULL))
        return 1;
    pthread_setname_np(thread, "idler");
    long orders = 0;
    for (double end = deadline(argc, argv); seconds_now() < end; orders++) {
        SPIN(500);
        CORK_BEGIN("order");
        if (sem_post(&ordered) || sem_wait(&served)) return 1;
        CORK_END("order");
        CORK_PROGRESS("dish");
    }
    printf("%ld\n", orders);
}
