/* Expects open to return the lowest free number, a closed standard stream's included. */
#include "guest.h"

int main(void) {
    syscall(SYS_close_range, 3, 100, 0);
    SHOW(open("/dev/null", O_RDONLY));
    work(200);
    SHOW(open("/dev/null", O_RDONLY));
    close(STDIN_FILENO);
    work(50);
    SHOW(open("/dev/null", O_RDONLY));
}
