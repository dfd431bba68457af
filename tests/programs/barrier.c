/* Two threads meet at a barrier, and only the longer one matters. Prints the number of rounds. */
#include "spin.h"

#include <pthread.h>
#include <sched.h>

enum { LONG = 4000, SHORT = 2000 };
static pthread_barrier_t meet;

static void *shorter(void *unused) {
    for (;;) {
        SPIN(SHORT);
        pthread_barrier_wait(&meet);
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t thread;
    if (pthread_barrier_init(&meet, NULL, 2) || pthread_create(&thread, NULL, shorter, NULL)) return 1;
    /* The scheduler may otherwise stack both on one CPU, where both matter. */
    cpu_set_t others, mine;
    CPU_ZERO(&mine);
    CPU_SET((size_t)sched_getcpu(), &mine);
    sched_getaffinity(0, sizeof others, &others);
    CPU_XOR(&others, &others, &mine);
    sched_setaffinity(0, sizeof mine, &mine);
    pthread_setaffinity_np(thread, sizeof others, &others);

    long rounds = 0;
    for (double end = deadline(argc, argv); seconds_now() < end; rounds++) {
        SPIN(LONG);
        pthread_barrier_wait(&meet);
        CORK_PROGRESS("round");
    }
    printf("%ld\n", rounds);
}
