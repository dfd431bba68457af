/* Has 2,000 threads at once, under low limits on descriptors and locked memory. */
#include "guest.h"

enum { THREADS = 2000, FILES = 64 };
static pthread_barrier_t all_here;

static void *meet(void *unused) {
    round_of_work();
    pthread_barrier_wait(&all_here);
    pthread_barrier_wait(&all_here);
    return unused;
}

int main(void) {
    static pthread_t threads[THREADS];
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){FILES, FILES});
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
    pthread_barrier_init(&all_here, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) threads[i] = start(meet, NULL);
    pthread_barrier_wait(&all_here);
    int last = 0;
    for (int fd; (fd = dup(STDOUT_FILENO)) >= 0;) last = fd;
    SHOW(last);
    pthread_barrier_wait(&all_here);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}
