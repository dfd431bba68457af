/* The known slow lines. Each takes its length from the environment, so that one build has them and lacks
 * them. */
#ifndef TESTS_STUDIES_SLOW_H
#define TESTS_STUDIES_SLOW_H

#define SLOW_LENGTH(variable)                                                                                \
    __extension__({                                                                                          \
        static long length_ = -1;                                                                            \
        if (length_ < 0) length_ = getenv(variable) ? atol(getenv(variable)) : 0;                            \
        length_;                                                                                             \
    })

/* Short turns are saved up: a loop at every call would also upset the branch predictor for the code around
 * it. */
#define SLOW_STEPS(variable)                                                                                 \
    __extension__({                                                                                          \
        static _Thread_local unsigned long saved_;                                                           \
        unsigned long due_ = (saved_ += SLOW_LENGTH(variable)) < 20000 ? 0 : saved_;                         \
        saved_ -= due_;                                                                                      \
        due_;                                                                                                \
    })

/* Several chains at once, so that a shared core slows it as much as it does ordinary code. */
#define SLOW_WORK(variable)                                                                                  \
    for (unsigned long a_ = 1, b_ = 2, c_ = 3, steps_ = SLOW_STEPS(variable); steps_; steps_--) {            \
        a_ = (a_ ^ steps_) + (a_ >> 3), b_ = (b_ ^ steps_) + (b_ >> 5), c_ = (c_ ^ steps_) + (c_ >> 7);      \
        __asm__ volatile("" : "+r"(a_), "+r"(b_), "+r"(c_));                                                 \
    }

#define SLOW_SLEEP(variable)                                                                                 \
    if (SLOW_LENGTH(variable)) usleep(SLOW_LENGTH(variable))

#endif
