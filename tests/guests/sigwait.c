/* Blocks every signal, and takes them in one thread. The sampling signal is one of those sent. */
#include "guest.h"

static sigset_t all;

static void *take(void *unused) {
    int number;
    do {
        work(20);
        MUST(!sigwait(&all, &number));
        SHOW(number);
    } while (number != SIGWINCH);
    return unused;
}

int main(void) {
    sigset_t seen;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    get_company();
    pthread_t taker = start(take, NULL);
    work(200);
    sigprocmask(SIG_BLOCK, NULL, &seen);
    SHOW(sigismember(&seen, SIGURG));
    pthread_kill(taker, SIGUSR1);
    work(20);
    pthread_kill(taker, SIGURG);
    work(20);
    pthread_kill(taker, SIGWINCH);
    pthread_join(taker, NULL);
}
