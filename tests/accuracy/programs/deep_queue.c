/* As the classic pipeline, with a queue so deep that it takes longer than a usual slice to drain. */
#include "knob.h"
enum { CAPACITY = 100 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER, has_item = PTHREAD_COND_INITIALIZER;
static int queued;
static void *produce(void *unused) {
    for (;;) {
        WORK(H, 350);
        pthread_mutex_lock(&lock);
        while (queued == CAPACITY) pthread_cond_wait(&has_room, &lock);
        queued++;
        pthread_cond_signal(&has_item);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}
int main(int argc, char **argv) {
    knob_slices_last(400);
    knob_init(argc, argv);
    spawn(produce, 1);
    for (;;) {
        pthread_mutex_lock(&lock);
        while (queued == 0) pthread_cond_wait(&has_item, &lock);
        queued--;
        pthread_cond_signal(&has_room);
        pthread_mutex_unlock(&lock);
        WORK(A, 500);
        DONE();
    }
}
