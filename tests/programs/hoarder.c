/* A heap whose true figures are known. Each line that a test names is marked with them, in megabytes. */
#include <cork.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCKS = 100000, LARGE = 4000000 };
static void *volatile kept;
static void *handed[BLOCKS];

static void *free_handed(void *unused) {
    for (int i = 0; i < BLOCKS; i++) free(handed[i]);
    return unused;
}

static __attribute__((noinline)) void *wrapped(size_t size) {
    return kept = malloc(size); /* wrapped: 3.2 that stay, in 128 that go */
}

int main(void) {
    char text[200] = "";
    memset(text, 'x', sizeof text - 1);
    for (int i = 0; i < BLOCKS; i++) {
        kept = malloc(40);                                              /* kept: 4 */
        kept = strdup(text);                                            /* copied: 20 */
        handed[i] = calloc(10, 30);                                     /* handed: 30, and then none */
        for (int turn = 0; turn < 10; turn++) free(kept = malloc(500)); /* churned: 500 in all */
    }
    CORK_HEAP_SNAPSHOT("full");
    for (int i = 0; i < 550000; i++) i % 11 ? free(wrapped(256)) : (void)wrapped(64);
    pthread_t thread;
    if (pthread_create(&thread, NULL, free_handed, NULL) || pthread_join(thread, NULL)) return 1;

    void *grown = NULL;
    for (size_t size = LARGE / 4; size <= LARGE; size += LARGE / 4)
        kept = grown = realloc(grown, size); /* grown */
    if (!fork()) {
        free(grown); /* the parent's stays */
        _exit(0);
    }
    wait(NULL);
    return posix_memalign(&grown, 4096, LARGE); /* aligned */
}
