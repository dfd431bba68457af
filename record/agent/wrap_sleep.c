/* Sleeping, and yielding. */
#include "record/agent/real.h"
#include "record/agent/sync.h"

#include <sched.h>
#include <threads.h>
#include <unistd.h>

/* At least 1, since 0 means a deadline. */
static int64_t length_of(const struct timespec *length) {
    enum { LONGEST_S = 1000000 };
    if (!this_thread || host_is_closed() || !host_can_read(length, sizeof *length)) return 1;
    return most(least(most(length->tv_sec, 0), LONGEST_S) * SECOND + (uint32_t)length->tv_nsec, 1);
}

/* Each returns something other than 0 when a signal cuts it short. */
#define WRAP_SLEEP(type, name, length, parameters, ...)                                                      \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        struct wait wait = wait_begin_sleep(CALLER, length);                                                 \
        type result = REAL(name)(__VA_ARGS__);                                                               \
        wait_end(&wait, result ? stamp_for(KEY_SIGNAL, 0) : NULL, ENDED_BY_CLOCK);                           \
        return result;                                                                                       \
    }

/* clang-format off */
WRAP_SLEEP(int, nanosleep, length_of(length),
    (const struct timespec *length, struct timespec *left), length, left)
WRAP_SLEEP(int, thrd_sleep, length_of(length),
    (const struct timespec *length, struct timespec *left), length, left)
WRAP_SLEEP(int, clock_nanosleep, flags & TIMER_ABSTIME ? 0 : length_of(length),
    (clockid_t clock, int flags, const struct timespec *length, struct timespec *left),
    clock, flags, length, left)
WRAP_SLEEP(int, usleep, most(us * MICROSECOND, 1), (useconds_t us), us)
WRAP_SLEEP(unsigned, sleep, most(seconds * SECOND, 1), (unsigned seconds), seconds)
/* clang-format on */

WRAPS(sched_yield);

/* A thread that yields is waiting for another, for as long as the call takes at least. */
EXPORT int sched_yield(void) {
    struct thread *thread = this_thread;
    if (!thread || thread->spin.declared || host_is_closed()) return REAL(sched_yield)();
    int64_t start = host_now();
    thread->spin.declared = true;
    int result = REAL(sched_yield)();
    thread->spin.declared = false;
    if (thread->account.clock.waiting || !thread_enter()) return result;
    int64_t now = host_now();
    credit_forgive(&thread->account, now - start, CAUSE_SPIN_WAIT, now);
    thread_leave(thread);
    return result;
}
