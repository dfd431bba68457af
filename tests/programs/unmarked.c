/* Has no marks. Two threads and a child each make 200 calls of a function, of an inlined one, and of the C
 * library's getppid. */
#include "spin.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLS = 200, STEP = 400, INNER = 100 };

__attribute__((always_inline)) static inline void inlined(volatile int *count) {
    ++*count;
}

__attribute__((noinline)) static void handle(volatile int *count) {
    SPIN(STEP);
    if (*count % 2) {
        inlined(count);
        SPIN(INNER);
    } else {
        SPIN(INNER);
        inlined(count);
    }
}

static void *serve(void *unused) {
    volatile int count = 0;
    while (count < CALLS) {
        handle(&count);
        getppid();
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pid_t child = fork();
    if (child && pthread_create(&thread, NULL, serve, NULL)) return 1;
    serve(NULL);
    return child && (pthread_join(thread, NULL) || waitpid(child, NULL, 0) != child);
}
