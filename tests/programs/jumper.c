/* Leaves the agent by the back door: jumps out of a wait from a signal handler, and never ends a described
 * wait. Then it works, and fails unless a child of vfork has left its SIGURG handler alone. */
#include "spin.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AFTERWARDS = 1000 };
static sigjmp_buf back;
static volatile sig_atomic_t urgent;

static void jump(int number) {
    siglongjmp(back, number); /* NOLINT: this is the case under test */
}

static void note(int number) {
    urgent = number;
}

int main(int argc, char **argv) {
    signal(SIGALRM, jump);
    if (!sigsetjmp(back, 1)) {
        ualarm(20000, 0);
        for (;;) pause();
    }
    CORK_WAIT_BEGIN(&back);
    for (double end = deadline(argc, argv); seconds_now() < end;) {
        SPIN(AFTERWARDS);
        CORK_PROGRESS("round");
    }

    signal(SIGURG, note);
    if (!vfork()) _exit(signal(SIGURG, SIG_DFL) == SIG_ERR); /* NOLINT: as Python's subprocess does */
    wait(NULL);
    raise(SIGURG);
    return !urgent;
}
