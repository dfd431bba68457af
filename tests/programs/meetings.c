/* One thread waits while another works, and is then woken by it, in the way that the first argument names. */
#include "spin.h"

#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

enum { WAKERS_WORK = 5000 };
static const char *way;
static pthread_t waiter;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static mtx_t mutex;
static sem_t semaphore, holding;
static atomic_int word;
static sigset_t signals;
static int ends[2], epoll;
static FILE *streams[2];
static char bytes[8] = "1234567";

#define IS(name) !strcmp(way, name)
#define MUST(condition) ((condition) ? (void)0 : abort())

static void connect_on_loopback(int type) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *any = (struct sockaddr *)&address;
    ends[0] = socket(AF_INET, type, 0);
    ends[1] = socket(AF_INET, type, 0);
    MUST(!bind(ends[0], any, sizeof address) && !getsockname(ends[0], any, &(socklen_t){sizeof address}));
    MUST((type == SOCK_DGRAM || !listen(ends[0], 1)) && !connect(ends[1], any, sizeof address));
    if (type == SOCK_STREAM) ends[0] = accept(ends[0], NULL, NULL);
}

static void prepare(void) {
    MUST(!sem_init(&semaphore, 0, 0) && !sem_init(&holding, 0, 0) && !pthread_spin_init(&spinlock, 0));
    MUST(mtx_init(&mutex, mtx_plain) == thrd_success && !pipe(ends));
    waiter = pthread_self();
    sigaddset(&signals, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (IS("eventfd")) ends[0] = ends[1] = eventfd(0, 0);
    if (IS("unix")) MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    if (IS("tcp") || IS("udp")) connect_on_loopback(IS("tcp") ? SOCK_STREAM : SOCK_DGRAM);
    streams[0] = fdopen(ends[0], "r");
    streams[1] = fdopen(ends[1], "w");
    epoll = epoll_create1(0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &(struct epoll_event){EPOLLIN, {.ptr = &epoll}});
}

static void *wake(void *unused) {
    if (IS("rwlock")) pthread_rwlock_wrlock(&rwlock);
    if (IS("spinlock")) pthread_spin_lock(&spinlock);
    if (IS("c11")) MUST(mtx_lock(&mutex) == thrd_success);
    sem_post(&holding);
    SPIN(WAKERS_WORK);
    if (IS("described")) CORK_WAKE(&word);
    word = 1;
    if (IS("rwlock"))
        pthread_rwlock_unlock(&rwlock);
    else if (IS("spinlock"))
        pthread_spin_unlock(&spinlock);
    else if (IS("c11"))
        MUST(mtx_unlock(&mutex) == thrd_success);
    else if (IS("semaphore"))
        sem_post(&semaphore);
    else if (IS("futex"))
        syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
    else if (IS("signal"))
        pthread_kill(waiter, SIGUSR1);
    else if (IS("stdio"))
        MUST(fwrite(bytes, 8, 1, streams[1]) && !fflush(streams[1]));
    else if (!IS("described") && !IS("child"))
        MUST(write(ends[1], bytes, 8) == 8);
    return unused;
}

static void await(void) {
    fd_set fds = {0};
    FD_SET(ends[0], &fds);
    if (IS("poll")) poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1);
    if (IS("select")) select(ends[0] + 1, &fds, NULL, NULL, NULL);
    if (IS("epoll")) epoll_wait(epoll, &(struct epoll_event){0}, 1, -1);

    if (IS("rwlock"))
        MUST(!pthread_rwlock_rdlock(&rwlock) && !pthread_rwlock_unlock(&rwlock));
    else if (IS("spinlock"))
        MUST(!pthread_spin_lock(&spinlock) && !pthread_spin_unlock(&spinlock));
    else if (IS("c11"))
        MUST(mtx_lock(&mutex) == thrd_success && mtx_unlock(&mutex) == thrd_success);
    else if (IS("semaphore"))
        sem_wait(&semaphore);
    else if (IS("futex"))
        syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
    else if (IS("signal"))
        sigwait(&signals, &(int){0});
    else if (IS("stdio"))
        MUST(fread((char[8]){0}, 8, 1, streams[0]));
    else if (!IS("described"))
        MUST(read(ends[0], (char[8]){0}, 8) == 8);

    if (!IS("described")) return;
    CORK_WAIT_BEGIN(&word);
    while (!word) usleep(100);
    CORK_WAIT_END(&word);
}

int main(int argc, char **argv) {
    MUST(argc == 2);
    way = argv[1];
    prepare();
    for (int round = 0; round < 60; round++) {
        pthread_t waker;
        word = 0;
        if (IS("child")) {
            if (!fork()) _exit(wake(NULL) != NULL);
            wait(NULL);
            continue;
        }
        MUST(!pthread_create(&waker, NULL, wake, NULL));
        while (sem_trywait(&holding)) usleep(50);
        await();
        pthread_detach(waker);
    }
}
