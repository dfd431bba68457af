/* For test programs: work that stays on one source line, and a time limit from the command line. */
#ifndef TESTS_PROGRAMS_SPIN_H
#define TESTS_PROGRAMS_SPIN_H

#include <cork.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* About `us` microseconds. */
#define SPIN(us)                                                                                             \
    for (uint64_t state_ = 1, steps_ = (us)*UINT64_C(700); steps_; steps_--) {                               \
        state_ = state_ * UINT64_C(6364136223846793005) + 1;                                                 \
        __asm__ volatile("" : "+r"(state_));                                                                 \
    }

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double deadline(int argc, char **argv) {
    return seconds_now() + (argc > 1 ? strtod(argv[1], NULL) : 1);
}

#endif
