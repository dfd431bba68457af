/* Has a handler for every signal, blocks them all, and lets them in only while it waits. */
#include "guest.h"

#include <poll.h>

static void ignore(int number) {
    (void)number;
}

int main(void) {
    sigset_t all, none, pending;
    sigfillset(&all);
    sigemptyset(&none);
    for (int number = 1; number < SIGRTMIN; number++) signal(number, ignore);
    get_company();
    work(200);
    sigprocmask(SIG_BLOCK, &all, NULL);
    work(30);
    sigpending(&pending);
    SHOW(sigismember(&pending, SIGURG));
    SHOW(ppoll(NULL, 0, &(struct timespec){0, 1000000}, &none));
}
