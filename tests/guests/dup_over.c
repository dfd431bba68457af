/* Puts a pipe on every descriptor number, and expects each to stay that pipe. */
#include "guest.h"

int main(void) {
    int ends[2], wrong = 0, last = 2;
    char byte = 0;
    MUST(!pipe(ends));
    get_company();
    work(50);
    while (last < 1500 && (++last == ends[0] || dup2(ends[1], last) >= 0)) {
    }
    work(200);
    for (int fd = 3; fd < last; fd++)
        wrong += fd != ends[0] && (write(fd, &byte, 1) != 1 || read(ends[0], &byte, 1) != 1);
    SHOW(wrong);
}
