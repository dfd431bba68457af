/* Two threads share a spinlock that is always busy. */
#include "knob.h"
static pthread_spinlock_t lock;
static void *worker(void *unused) {
    for (;;) {
        WORK(H, 400);
        pthread_spin_lock(&lock);
        WORK(A, 600);
        pthread_spin_unlock(&lock);
        DONE();
    }
    return unused;
}
int main(int argc, char **argv) {
    knob_init(argc, argv);
    pthread_spin_init(&lock, 0);
    spawn(worker, 1);
    worker(NULL);
}
