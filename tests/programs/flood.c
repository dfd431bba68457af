/* Visits points far faster than a ring drains, from two threads in each of two processes. Prints the number
 * of visits; with an argument, then kills itself. */
#include <cork.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VISITS = 500000 };

static void *flood(void *unused) {
    for (int i = 0; i < VISITS; i++) {
        CORK_PROGRESS("one");
        CORK_PROGRESS_N("three", 3);
    }
    return unused;
}

int main(int argc, char **argv) {
    (void)argv;
    pid_t child = fork();
    pthread_t thread;
    if (pthread_create(&thread, NULL, flood, NULL)) return 1;
    flood(NULL);
    pthread_join(thread, NULL);
    if (!child) _exit(0);
    waitpid(child, NULL, 0);
    printf("%d\n", 4 * VISITS);
    fflush(stdout);
    if (argc > 1) raise(SIGKILL);
}
