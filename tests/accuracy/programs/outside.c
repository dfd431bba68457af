/* Most of a round is a wait for a peer that no profiler sees. A background thread runs B and delays nobody.
 */
#include "knob.h"

#include <string.h>
#include <sys/socket.h>

static void *background(void *unused) {
    for (;;) WORK(B, 1000);
    return unused;
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "peer")) {
        for (int fd = accept(STDIN_FILENO, NULL, NULL);; put(fd)) {
            get(fd);
            usleep(2000);
        }
    }
    knob_init(argc, argv);
    int listener = listen_on_loopback();
    if (fork_helper()) {
        pin(0);
        dup2(listener, STDIN_FILENO);
        execle(argv[0], argv[0], "peer", (char *)NULL, (char *[]){NULL});
    }
    spawn(background, 1);
    for (int fd = connect_to(listener);;) {
        WORK(A, 1000);
        put(fd);
        get(fd);
        DONE();
    }
}
