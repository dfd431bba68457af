/* Uses recursive, error-checking, robust and process-shared mutexes. */
#include "guest.h"

#include <sys/mman.h>

static pthread_mutex_t *make(int type, int robustness) {
    pthread_mutex_t *lock = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, type);
    pthread_mutexattr_setrobust(&kind, robustness);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(lock, &kind);
    return lock;
}

int main(void) {
    pthread_mutex_t *recursive = make(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED),
                    *checked = make(PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED),
                    *robust = make(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
    long *count = (long *)(recursive + 1);
    pid_t child = fork();
    for (int i = 0; i < 500; i++) {
        MUST(!pthread_mutex_lock(recursive) && !pthread_mutex_lock(recursive));
        long before = *count;
        round_of_work();
        *count = before + 1;
        MUST(!pthread_mutex_unlock(recursive) && !pthread_mutex_unlock(recursive));
    }
    if (!child) _exit(pthread_mutex_lock(robust));
    SHOW(status_of(child));
    SHOW(*count);
    SHOW(pthread_mutex_lock(checked));
    SHOW(pthread_mutex_lock(checked));
    SHOW(pthread_mutex_lock(robust));
    SHOW(pthread_mutex_unlock(robust));
    for (int i = 0; i < 3; i++) SHOW(pthread_mutex_lock(robust));
}
