/* Locks. Each is tried first, so that only a real wait pays for being timed. */
#include "record/agent/lock.h"
#include "record/agent/real.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

/* `busy` and `timed_out` are what the calls return for those. */
#define WRAP_LOCK(name, try_name, busy, timed_out, parameters, ...)                                          \
    WRAPS(name);                                                                                             \
    EXPORT int name parameters {                                                                             \
        if (!this_thread) return REAL(name)(__VA_ARGS__);                                                    \
        lock_touch(CALLER, lock, false);                                                                     \
        int result = try_name(lock);                                                                         \
        if (result != (busy)) return result;                                                                 \
        struct wait wait = lock_wait_begin(CALLER, lock, WAIT_LOCK);                                         \
        if (_Generic(lock, pthread_spinlock_t * : true, default : false)) wait_spins(&wait);                 \
        result = REAL(name)(__VA_ARGS__);                                                                    \
        lock_wait_end(&wait, lock, NULL, result == (timed_out));                                             \
        return result;                                                                                       \
    }

#define WRAP_UNLOCK(name, parameters)                                                                        \
    WRAPS(name);                                                                                             \
    EXPORT int name parameters {                                                                             \
        lock_touch(CALLER, lock, true);                                                                      \
        return REAL(name)(lock);                                                                             \
    }

#define WRAP_PTHREAD_LOCK(name, try_name, ...) WRAP_LOCK(name, try_name, EBUSY, ETIMEDOUT, __VA_ARGS__)

/* clang-format off */
WRAP_PTHREAD_LOCK(pthread_mutex_lock, pthread_mutex_trylock, (pthread_mutex_t *lock), lock)
WRAP_PTHREAD_LOCK(pthread_mutex_timedlock, pthread_mutex_trylock,
    (pthread_mutex_t *lock, const struct timespec *until), lock, until)
WRAP_PTHREAD_LOCK(pthread_mutex_clocklock, pthread_mutex_trylock,
    (pthread_mutex_t *lock, clockid_t clock, const struct timespec *until), lock, clock, until)
WRAP_UNLOCK(pthread_mutex_unlock, (pthread_mutex_t *lock))

#define WRAP_RWLOCK(side) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_##side, pthread_rwlock_try##side, (pthread_rwlock_t *lock), lock) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_timed##side, pthread_rwlock_try##side, \
        (pthread_rwlock_t *lock, const struct timespec *until), lock, until) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_clock##side, pthread_rwlock_try##side, \
        (pthread_rwlock_t *lock, clockid_t clock, const struct timespec *until), lock, clock, until)
WRAP_RWLOCK(rdlock)
WRAP_RWLOCK(wrlock)
WRAP_UNLOCK(pthread_rwlock_unlock, (pthread_rwlock_t *lock))

WRAP_PTHREAD_LOCK(pthread_spin_lock, pthread_spin_trylock, (pthread_spinlock_t *lock), lock)
WRAP_UNLOCK(pthread_spin_unlock, (pthread_spinlock_t *lock))

WRAP_LOCK(mtx_lock, mtx_trylock, thrd_busy, thrd_timedout, (mtx_t *lock), lock)
WRAP_LOCK(mtx_timedlock, mtx_trylock, thrd_busy, thrd_timedout,
    (mtx_t *lock, const struct timespec *until), lock, until)
WRAP_UNLOCK(mtx_unlock, (mtx_t *lock))
/* clang-format on */
