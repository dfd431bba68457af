/* Does its work in threads that each live for a tenth of a sample period. Prints their CPU time in
 * milliseconds. */
#include "spin.h"

#include <pthread.h>

static double used_ms;

static void *brief(void *unused) {
    struct timespec before, after;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    SPIN(80);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    used_ms += (double)(after.tv_nsec - before.tv_nsec) / 1e6;
    return unused;
}

int main(void) {
    for (int i = 0; i < 6000; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, brief, NULL) || pthread_join(thread, NULL)) return 1;
    }
    printf("%.0f\n", used_ms);
}
