/* Fork and join over an eventfd and a pipe, through poll and select. */
#include "knob.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/select.h>

static int started, finished[2];

static void select_and_get(int fd) {
    fd_set fds;
    FD_ZERO(&fds);
    FD_SET(fd, &fds);
    select(fd + 1, &fds, NULL, NULL, NULL);
    get(fd);
}

static void *helper(void *unused) {
    for (;;) {
        poll(&(struct pollfd){started, POLLIN, 0}, 1, 5000);
        eventfd_read(started, &(eventfd_t){0});
        WORK(A, 1200);
        put(finished[1]);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    started = eventfd(0, 0);
    MUST(!pipe(finished));
    spawn(helper, 1);
    for (;;) {
        eventfd_write(started, 1);
        WORK(H, 800);
        select_and_get(finished[0]);
        WORK(C, 400);
        DONE();
    }
}
