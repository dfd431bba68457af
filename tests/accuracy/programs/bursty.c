/* Short rounds at a barrier, with a rare long one. The two kinds share their call sites. */
#include "knob.h"

static pthread_barrier_t meet;

static void *steady(void *unused) {
    for (;;) {
        WORK(H, 150);
        pthread_barrier_wait(&meet);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    pthread_barrier_init(&meet, NULL, 2);
    spawn(steady, 1);
    for (int round = 0;; round++) {
        if (round % 16 == 0) WORK(A, 2500);
        WORK(B, 200);
        pthread_barrier_wait(&meet);
        if (round % 16 == 0) DONE();
    }
}
