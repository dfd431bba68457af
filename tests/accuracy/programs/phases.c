/* Line A runs in the first half of the run only, and B in the second. Each is worth half of its share there.
 */
#include "knob.h"

int main(int argc, char **argv) {
    knob_init(argc, argv);
    for (;;) {
        if (knob_progress() < 0.5) {
            WORK(A, 700);
        } else {
            WORK(B, 700);
        }
        WORK(H, 300);
        DONE();
    }
}
