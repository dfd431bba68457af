/* Fork and join over semaphores, with a timed wait. A pays until it is as short as the main thread's part. */
#include "knob.h"

#include <semaphore.h>

static sem_t started, finished;

static void *helper(void *unused) {
    for (;;) {
        while (sem_wait(&started)) {
        }
        WORK(A, 600);
        sem_post(&finished);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    sem_init(&started, 0, 0);
    sem_init(&finished, 0, 0);
    spawn(helper, 1);
    for (;;) {
        sem_post(&started);
        WORK(H, 400);
        while (sem_timedwait(&finished, &(struct timespec){time(NULL) + 9, 0})) {
        }
        WORK(C, 200);
        DONE();
    }
}
