/* Leaves work and waits by siglongjmp from a timer's handler. */
#include "guest.h"

#include <setjmp.h>
#include <sys/time.h>

static sigjmp_buf start_again;
static volatile int jumps;

static void on_alarm(int number) {
    siglongjmp(start_again, number);
}

int main(void) {
    get_company();
    handle(SIGALRM, on_alarm, 0);
    if (sigsetjmp(start_again, 1)) jumps++;
    if (jumps < 100) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 1000}}, NULL);
        for (;;) jumps % 2 ? round_of_work() : (void)usleep(100);
    }
    work(200);
    SHOW(jumps);
}
