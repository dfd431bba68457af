/* An OpenMP region with uneven halves, and then serial work. libgomp spins and makes its own futex calls. */
#include "knob.h"

#include <omp.h>

int main(int argc, char **argv) {
    knob_init(argc, argv);
#pragma omp parallel num_threads(2)
    pin(omp_get_thread_num());
    for (;;) {
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num()) {
            WORK(A, 5000);
        } else {
            WORK(B, 3500);
        }
        WORK(C, 1500);
        DONE();
    }
}
