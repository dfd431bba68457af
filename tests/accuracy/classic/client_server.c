/* Two processes and a socket. The client overlaps B with the server's A, then does C alone. */
#include "knob.h"
#include <sys/socket.h>
int main(int argc, char **argv) {
    int ends[2];
    knob_init(argc, argv);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) abort();
    if (fork_helper()) {
        for (;;) {
            get(ends[1]);
            WORK(A, 3000);
            put(ends[1]);
        }
    }
    for (;;) {
        put(ends[0]);
        WORK(B, 1000);
        get(ends[0]);
        WORK(C, 1000);
        DONE();
    }
}
