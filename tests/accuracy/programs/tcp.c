/* A client's requests go over loopback TCP to an epoll server. B runs after the reply, and delays nobody. */
#include "knob.h"

#include <sys/epoll.h>
#include <sys/socket.h>

static void serve(int listener) {
    int fd = accept(listener, NULL, NULL), epoll = epoll_create1(0);
    struct epoll_event event = {EPOLLIN, {.ptr = &fd}};
    MUST(!epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
    for (;;) {
        epoll_wait(epoll, &event, 1, -1);
        get(fd);
        WORK(A, 600);
        put(fd);
        WORK(B, 300);
    }
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    int listener = listen_on_loopback();
    if (fork_helper()) serve(listener);
    for (int fd = connect_to(listener);;) {
        uint64_t began = BEGIN();
        put(fd);
        get(fd);
        WORK(H, 200);
        END(began);
        WORK(H, 400);
    }
}
