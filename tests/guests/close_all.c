/* Closes every descriptor, in both ways, and counts the ones that were open. */
#include "guest.h"

int main(void) {
    syscall(SYS_close_range, 3, ~0U, 0);
    work(100);
    get_company();
    work(50);
    int were_open = 0;
    for (int fd = 3; fd < 4096; fd++) were_open += !close(fd);
    SHOW(were_open);
    work(100);
}
