/* A round waits for two timeouts, while a background thread runs B and delays nobody. */
#include "knob.h"

#include <poll.h>
#include <semaphore.h>

static void *background(void *unused) {
    for (;;) WORK(B, 1000);
    return unused;
}

static void time_out(sem_t *never, long ns) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    ns += until.tv_nsec;
    until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
    while (sem_clockwait(never, CLOCK_MONOTONIC, &until) && errno == EINTR) {
    }
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    sem_t never;
    sem_init(&never, 0, 0);
    spawn(background, 1);
    for (;;) {
        WORK(H, 1000);
        ppoll(NULL, 0, &(struct timespec){0, SCALED(A, 3000000)}, NULL);
        time_out(&never, SCALED(C, 2000000)); /* target: func:time_out */
        DONE();
    }
}
