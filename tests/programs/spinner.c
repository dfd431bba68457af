/* One thread spins on a flag, for as long as the other takes to work. */
#include "spin.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_bool finished;

static void *await(void *unused) {
    while (!finished) {
    } /* the spin-wait */
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, await, NULL)) return 1;
    for (double end = deadline(argc, argv); seconds_now() < end;) SPIN(1000);
    finished = 1;
    return pthread_join(thread, NULL);
}
