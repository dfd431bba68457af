/* Scopes as targets, in a stripped program: one with a sleep inside it, one far shorter than a sample, and
 * one on a thread that has time to spare. */
#include "knob.h"

#include <cork.h>

static pthread_barrier_t meet;

static void *beside(void *unused) {
    for (;;) {
        CORK_SCOPE_ENTER("beside");
        WORK(C, 600); /* target: scope:beside */
        CORK_SCOPE_LEAVE("beside");
        pthread_barrier_wait(&meet);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    pthread_barrier_init(&meet, NULL, 2);
    spawn(beside, 1);
    for (;;) {
        for (int i = 0; i < 40; i++) {
            CORK_SCOPE("brief");
            WORK(A, 20); /* target: scope:brief */
        }
        {
            CORK_SCOPE("naps");
            NAP(B, 1000); /* target: scope:naps */
        }
        pthread_barrier_wait(&meet);
        DONE();
    }
}
