/* Line A spends its time in the kernel, where an unprivileged perf event takes no samples. */
#include "knob.h"

#include <sys/random.h>

static char bytes[1 << 15];

int main(int argc, char **argv) {
    knob_init(argc, argv);
    for (;;) {
        for (long n = SCALED(A, 10); n; n--) MUST(getrandom(bytes, sizeof bytes, 0));
        WORK(B, 700);
        DONE();
    }
}
