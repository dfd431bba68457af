/* Guests are tiny programs of the kinds that break profilers. Each prints what it saw, which must be the same
 * under cork-record as alone. Each also calls work(), whose line the trace must name. */
#ifndef TESTS_GUESTS_GUEST_H
#define TESTS_GUESTS_GUEST_H

#include "../programs/spin.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOW(value) (printf("%s: %ld\n", #value, (long)(value)), fflush(stdout))
#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), abort()))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { ROUND_US = 200 };

static inline void round_of_work(void) {
    SPIN(ROUND_US);
    CORK_PROGRESS("round");
}

/* For about this much CPU time, however busy the machine is. */
static inline void work(int ms) {
    for (int round = 0; round < ms * 1000 / ROUND_US; round++) round_of_work();
}

static inline pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    MUST(!pthread_create(&thread, NULL, body, argument));
    return thread;
}

static inline void *work_for_ever(void *unused) {
    for (;;) round_of_work();
    return unused;
}

/* Starts a thread that takes no signals and only works, so that the others are paused on its account. */
static inline void get_company(void) {
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    pthread_detach(start(work_for_ever, NULL));
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static inline void handle(int number, void (*handler)(int), int flags) {
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_handler = handler;
    action.sa_flags = flags;
    MUST(!sigaction(number, &action, NULL));
}

static inline int status_of(pid_t child) {
    int status = -1;
    MUST(waitpid(child, &status, 0) == child);
    return status;
}

#endif
