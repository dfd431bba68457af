/* Waits in every way, straight after work, and never retries on EINTR. */
#include "guest.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>

static int interrupted;
static volatile sig_atomic_t alarms;
#define WAIT(call) (work(1), errno = 0, (void)!(call), interrupted += errno == EINTR)

static void on_alarm(int number) {
    alarms += number == SIGALRM;
}

int main(void) {
    struct timeval moment = {0, 1000};
    int ends[2], epoll = epoll_create1(0), listener = socket(AF_UNIX, SOCK_STREAM, 0);
    MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    MUST(!bind(listener, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) &&
         !listen(listener, 1));
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &moment, sizeof moment);
    setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, &moment, sizeof moment);
    sem_t never;
    sem_init(&never, 0, 0);
    get_company();
    for (int i = 0; i < 20; i++) {
        char byte;
        struct timespec soon;
        WAIT(poll(NULL, 0, 1));
        WAIT(select(0, NULL, NULL, NULL, &(struct timeval){0, 500}));
        WAIT(epoll_wait(epoll, &(struct epoll_event){0}, 1, 1));
        WAIT(read(ends[0], &byte, 1));
        WAIT(accept(listener, NULL, NULL));
        WAIT(nanosleep(&(struct timespec){0, 500000}, NULL));
        WAIT(clock_gettime(CLOCK_REALTIME, &soon) ||
             sem_timedwait(&never,
                           &(struct timespec){soon.tv_sec, soon.tv_nsec / 1000000 * 1000000 + 999999}));
    }
    SHOW(interrupted);
    handle(SIGALRM, on_alarm, 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
    pause();
    SHOW(alarms > 0);
}
