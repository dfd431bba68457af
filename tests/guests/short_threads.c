/* Starts 100,000 threads that do next to nothing. */
#include "guest.h"

static void *count(void *total) {
    ++*(_Atomic long *)total;
    return NULL;
}

int main(void) {
    _Atomic long total = 0;
    work(200);
    /* Small stacks stay in the C library's cache, which saves most of the time. */
    pthread_attr_t small;
    MUST(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 1 << 18));
    for (int batch = 0; batch < 10000; batch++) {
        pthread_t threads[10];
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            MUST(!pthread_create(&threads[i], &small, count, (void *)&total));
        for (size_t i = 0; i < COUNT_OF(threads); i++) pthread_join(threads[i], NULL);
    }
    SHOW(total);
}
