/* Sets errno, makes a call of each wrapped kind that succeeds, and looks at errno again. */
#include "guest.h"

#include <poll.h>
#include <sched.h>
#include <semaphore.h>

static int changed;
#define KEEPS(call) (errno = EDOM, (void)!(call), changed += errno != EDOM && printf("%s\n", #call))

static void *nothing(void *unused) {
    return unused;
}

int main(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    sigset_t mask;
    int ends[2];
    char byte = 0;
    MUST(!sem_init(&semaphore, 0, 0) && !pipe(ends));
    get_company();
    for (int i = 0; i < 100; i++) {
        KEEPS((work(2), 0));
        KEEPS(pthread_mutex_lock(&lock));
        KEEPS(pthread_cond_timedwait(&condition, &lock, &(struct timespec){0}));
        KEEPS(pthread_cond_signal(&condition));
        KEEPS(pthread_mutex_unlock(&lock));
        KEEPS(sem_post(&semaphore) || sem_wait(&semaphore));
        KEEPS(write(ends[1], &byte, 1));
        KEEPS(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 1));
        KEEPS(read(ends[0], &byte, 1));
        KEEPS(close(dup(ends[0])));
        KEEPS(usleep(100));
        KEEPS(sched_yield());
        KEEPS(syscall(SYS_getpid));
        KEEPS(kill(getpid(), 0));
        KEEPS(sigprocmask(SIG_BLOCK, NULL, &mask));
        KEEPS(sigaltstack(NULL, &(stack_t){0}));
        KEEPS(pthread_join(start(nothing, NULL), NULL));
        KEEPS(fflush(stdout));
    }
    SHOW(changed);
}
