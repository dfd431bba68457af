/* Fork and join over spin-waits on plain atomics. */
#include "knob.h"

static atomic_int started, finished;

static void *helper(void *unused) {
    for (;;) {
        while (started == finished) {
        }
        WORK(A, 4000);
        finished++;
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    spawn(helper, 1);
    for (;;) {
        started++;
        WORK(B, 1500);
        while (finished != started) {
        }
        WORK(C, 1000);
        DONE();
    }
}
