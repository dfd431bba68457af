/* A round reads from the disk, past the cache, and the speedup is to read fewer blocks. */
#include "knob.h"

#include <fcntl.h>

enum { BLOCK = 4096 };
static _Alignas(BLOCK) char block[BLOCK];

int main(int argc, char **argv) {
    knob_init(argc, argv);
    int fd = open(".", O_TMPFILE | O_RDWR | O_DIRECT | O_DSYNC, 0600);
    MUST(fd >= 0 && write(fd, block, BLOCK) == BLOCK);
    for (;;) {
        for (long n = SCALED(A, 20); n; n--) MUST(pread(fd, block, BLOCK, 0) == BLOCK);
        WORK(H, 1500);
        DONE();
    }
}
