/* Fork and join over signals. */
#include "knob.h"

#include <signal.h>

static pthread_t leader;
static sigset_t awaited;

static void *helper(void *unused) {
    for (;;) {
        sigwait(&awaited, &(int){0});
        WORK(A, 3000);
        pthread_kill(leader, SIGUSR1);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    leader = pthread_self();
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    pthread_t thread = spawn(helper, 1);
    for (;;) {
        pthread_kill(thread, SIGUSR1);
        WORK(H, 2000);
        while (sigwaitinfo(&awaited, NULL) < 0) {
        }
        WORK(C, 1000);
        DONE();
    }
}
