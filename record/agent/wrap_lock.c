/* Locks. Each is tried first, so that only a real wait pays for being timed. Every wrapper ends in a jump: to
 * the real function if the lock is calm, or else to one that takes over the wrapper's caller. */
#include "record/agent/lock.h"
#include "record/agent/real.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

WRAPS(pthread_mutex_trylock);
WRAPS(pthread_rwlock_tryrdlock);
WRAPS(pthread_rwlock_trywrlock);
WRAPS(pthread_spin_trylock);
WRAPS(mtx_trylock);

/* ThreadSanitizer leaves a lock that was only tried out of its search for deadlocks. */
extern void thread_sanitizer(void) __asm__("__tsan_init") __attribute__((weak, visibility("default")));

/* Trying a robust mutex, or one with a priority protocol, does not always do what locking it would. */
static inline int try_mutex(pthread_mutex_t *lock) {
    enum { ROBUST = 16, INHERITS_PRIORITY = 32, PROTECTS_PRIORITY = 64 };
    bool is_plain = !(lock->__data.__kind & (ROBUST | INHERITS_PRIORITY | PROTECTS_PRIORITY));
    return is_plain ? REAL(pthread_mutex_trylock)(lock) : EBUSY;
}

/* Trying costs more than locking. If another thread wins the race for it, that is one unseen wait. */
#define LOOKS_FREE(lock)                                                                                     \
    _Generic(lock, pthread_mutex_t * : !((const pthread_mutex_t *)(lock))->__data.__lock, default : false)

/* Outside experiments nothing is owed, so taking a free lock needs no look at its stamp. */
#define GOES_STRAIGHT(lock) (LOOKS_FREE(lock) && (!shm || !LOAD(shm->plan.experiment) || lock_is_calm(lock)))

/* `busy` and `timed_out` are what the calls return for those. */
#define WRAP_LOCK(name, try_name, busy, timed_out, parameters, ...)                                          \
    WRAPS(name);                                                                                             \
    __attribute__((noinline)) static int meet_at_##name parameters {                                         \
        if (!this_thread || GOES_STRAIGHT(lock)) return REAL(name)(__VA_ARGS__);                             \
        lock_touch(CALLER, lock, false);                                                                     \
        int result = thread_sanitizer ? (busy) : try_name(lock);                                             \
        if (result != (busy)) return result;                                                                 \
        struct wait wait = lock_wait_begin(CALLER, lock, WAIT_LOCK);                                         \
        if (_Generic(lock, pthread_spinlock_t * : true, default : false)) wait_spins(&wait);                 \
        result = REAL(name)(__VA_ARGS__);                                                                    \
        lock_wait_end(&wait, lock, NULL, result == (timed_out));                                             \
        return result;                                                                                       \
    }                                                                                                        \
    EXPORT int name parameters {                                                                             \
        __typeof__(name) *real = REAL_IF_KNOWN(name);                                                        \
        return real && GOES_STRAIGHT(lock) ? real(__VA_ARGS__) : meet_at_##name(__VA_ARGS__);                \
    }

#define WRAP_UNLOCK(name, parameters)                                                                        \
    WRAPS(name);                                                                                             \
    __attribute__((noinline)) static int meet_at_##name parameters {                                         \
        lock_touch(CALLER, lock, true);                                                                      \
        return REAL(name)(lock);                                                                             \
    }                                                                                                        \
    EXPORT int name parameters {                                                                             \
        __typeof__(name) *real = REAL_IF_KNOWN(name);                                                        \
        return real && lock_is_calm(lock) ? real(lock) : meet_at_##name(lock);                               \
    }

#define WRAP_PTHREAD_LOCK(name, try_name, ...) WRAP_LOCK(name, try_name, EBUSY, ETIMEDOUT, __VA_ARGS__)

/* clang-format off */
WRAP_PTHREAD_LOCK(pthread_mutex_lock, try_mutex, (pthread_mutex_t *lock), lock)
WRAP_PTHREAD_LOCK(pthread_mutex_timedlock, try_mutex,
    (pthread_mutex_t *lock, const struct timespec *until), lock, until)
WRAP_PTHREAD_LOCK(pthread_mutex_clocklock, try_mutex,
    (pthread_mutex_t *lock, clockid_t clock, const struct timespec *until), lock, clock, until)
WRAP_UNLOCK(pthread_mutex_unlock, (pthread_mutex_t *lock))

#define TRY_RWLOCK(side) REAL(pthread_rwlock_try##side)
#define WRAP_RWLOCK(side) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_##side, TRY_RWLOCK(side), (pthread_rwlock_t *lock), lock) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_timed##side, TRY_RWLOCK(side), \
        (pthread_rwlock_t *lock, const struct timespec *until), lock, until) \
    WRAP_PTHREAD_LOCK(pthread_rwlock_clock##side, TRY_RWLOCK(side), \
        (pthread_rwlock_t *lock, clockid_t clock, const struct timespec *until), lock, clock, until)
WRAP_RWLOCK(rdlock)
WRAP_RWLOCK(wrlock)
WRAP_UNLOCK(pthread_rwlock_unlock, (pthread_rwlock_t *lock))

WRAP_PTHREAD_LOCK(pthread_spin_lock, REAL(pthread_spin_trylock), (pthread_spinlock_t *lock), lock)
WRAP_UNLOCK(pthread_spin_unlock, (pthread_spinlock_t *lock))

WRAP_LOCK(mtx_lock, REAL(mtx_trylock), thrd_busy, thrd_timedout, (mtx_t *lock), lock)
WRAP_LOCK(mtx_timedlock, REAL(mtx_trylock), thrd_busy, thrd_timedout,
    (mtx_t *lock, const struct timespec *until), lock, until)
WRAP_UNLOCK(mtx_unlock, (mtx_t *lock))
/* clang-format on */
