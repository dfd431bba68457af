/* A C11 thread is started and joined in every round, and lives for about a sample period. */
#include "knob.h"

#include <threads.h>

static mtx_t lock;

static int helper(void *unused) {
    (void)unused;
    pin(1);
    MUST(mtx_lock(&lock) == thrd_success);
    WORK(A, 1500);
    return mtx_unlock(&lock);
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    MUST(mtx_init(&lock, mtx_plain) == thrd_success);
    for (;;) {
        thrd_t thread;
        MUST(thrd_create(&thread, helper, NULL) == thrd_success && thrd_join(thread, NULL) == thrd_success);
        WORK(B, 500);
        DONE();
    }
}
