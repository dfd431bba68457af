/* Profiles itself with SIGPROF. */
#include "guest.h"

#include <sys/time.h>

static volatile sig_atomic_t ticks, strangers;

static void on_tick(int number, siginfo_t *info, void *context) {
    (void)context;
    ticks++;
    strangers += number != SIGPROF || info->si_code != SI_KERNEL;
}

int main(void) {
    get_company();
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
    work(200);
    while (ticks < 10) work(1);
    SHOW(strangers);
}
