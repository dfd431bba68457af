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

#define SLOW_WORK(variable)                                                                                  \
    for (unsigned long state_ = 1, steps_ = SLOW_LENGTH(variable); steps_; steps_--) {                       \
        state_ = state_ * 6364136223846793005U + 1;                                                          \
        __asm__ volatile("" : "+r"(state_));                                                                 \
    }

#define SLOW_SLEEP(variable)                                                                                 \
    if (SLOW_LENGTH(variable)) usleep(SLOW_LENGTH(variable))

#endif
