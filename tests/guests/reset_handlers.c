/* Resets every handler to the default, as daemons do. */
#include "guest.h"

int main(void) {
    get_company();
    for (int number = 1; number < NSIG; number++) {
        sighandler_t old = signal(number, SIG_DFL);
        if (old != SIG_DFL && old != SIG_IGN && old != SIG_ERR) SHOW(number);
    }
    work(200);
    SHOW(raise(SIGURG));
}
