/* Starts a daemon by forking twice. The daemon outlives the command, and then runs another program. */
#include "guest.h"

int main(void) {
    int ends[2];
    char byte;
    MUST(!pipe(ends));
    pid_t child = fork();
    if (child) {
        status_of(child);
        work(200);
        return 0;
    }
    if (setsid() < 0 || fork()) _exit(0);
    close(ends[1]);
    get_company();
    SHOW(read(ends[0], &byte, 1));
    work(200);
    execlp("echo", "echo", "still here", (char *)NULL);
}
