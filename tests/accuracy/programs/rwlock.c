/* A writer and a reader keep a lock busy: the lines under it count, and the ones outside do not. */
#include "knob.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void *reader(void *unused) {
    for (;;) {
        WORK(H, 200);
        pthread_rwlock_rdlock(&lock);
        WORK(H, 700);
        pthread_rwlock_unlock(&lock);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    spawn(reader, 1);
    for (;;) {
        WORK(B, 400);
        pthread_rwlock_wrlock(&lock);
        WORK(A, 900);
        pthread_rwlock_unlock(&lock);
        DONE();
    }
}
