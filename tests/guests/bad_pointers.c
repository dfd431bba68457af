/* Gives the kernel addresses that are not there, and expects an error. */
#include "guest.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#define FAILS(call) SHOW((call) < 0 ? errno : 0)

int main(void) {
    void *volatile bad = (void *)8192;
    int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
    work(200);
    FAILS(nanosleep(bad, NULL));
    FAILS(connect(fd, (struct sockaddr *)bad, 16));
    FAILS(sendto(fd, "", 1, 0, (struct sockaddr *)bad, 16));
    FAILS(sendmsg(fd, bad, 0));
    FAILS(sigaltstack(bad, NULL));
    FAILS(execve(bad, (char *[]){"x", NULL}, environ));
    FAILS(execve("/bin/true", (char *[]){"x", NULL}, bad));
    FAILS(prctl(PR_SET_SECCOMP, 2, bad));
}
