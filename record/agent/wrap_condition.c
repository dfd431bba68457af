/* Condition variables and barriers. */
#include "record/agent/lock.h"
#include "record/agent/real.h"

#include <errno.h>
#include <pthread.h>

/* The waiter releases the lock, and goes on when it has both the signal and the lock again. */
#define WRAP_CONDITION_WAIT(name, timed_out, parameters, ...)                                                \
    WRAPS(name);                                                                                             \
    EXPORT int name parameters {                                                                             \
        struct wait wait = lock_wait_begin(CALLER, lock, WAIT_CONDITION);                                    \
        wait_wakes(&wait, stamp_at(lock));                                                                   \
        int result = REAL(name)(__VA_ARGS__);                                                                \
        lock_wait_end(&wait, lock, stamp_at(condition), result == (timed_out));                              \
        return result;                                                                                       \
    }

#define WRAP_CONDITION_WAKE(name, parameters)                                                                \
    WRAPS(name);                                                                                             \
    EXPORT int name parameters {                                                                             \
        sync_wake(CALLER, stamp_at(condition));                                                              \
        return REAL(name)(condition);                                                                        \
    }

/* clang-format off */
WRAP_CONDITION_WAIT(pthread_cond_wait, ETIMEDOUT,
    (pthread_cond_t *condition, pthread_mutex_t *lock), condition, lock)
WRAP_CONDITION_WAIT(pthread_cond_timedwait, ETIMEDOUT,
    (pthread_cond_t *condition, pthread_mutex_t *lock, const struct timespec *until), condition, lock, until)
WRAP_CONDITION_WAIT(pthread_cond_clockwait, ETIMEDOUT,
    (pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock, const struct timespec *until),
    condition, lock, clock, until)
WRAP_CONDITION_WAKE(pthread_cond_signal, (pthread_cond_t *condition))
WRAP_CONDITION_WAKE(pthread_cond_broadcast, (pthread_cond_t *condition))
/* clang-format on */

WRAPS(pthread_barrier_wait);

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier) {
    struct wait wait = wait_begin(CALLER, WAIT_CONDITION);
    wait_at_barrier(&wait, stamp_at(barrier));
    int result = REAL(pthread_barrier_wait)(barrier);
    wait_end_woken(&wait, stamp_at(barrier));
    return result;
}
