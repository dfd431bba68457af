/* Line A spends its time inside libc, which has no frame pointers. */
#include "knob.h"
static char text[64];
int main(int argc, char **argv) {
    knob_init(argc, argv);
    for (;;) {
        for (long n = SCALED(A, 2000); n; n--) snprintf(text, 64, "%.12g", 1.0 / (double)(n % 97 + 3));
        WORK(B, 400);
        DONE();
    }
}
