/* Condition variables, semaphores and barriers. */
#include "record/agent/lock.h"
#include "record/agent/real.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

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

#define WRAP_WAKE(name, type)                                                                                \
    WRAPS(name);                                                                                             \
    EXPORT int name(type *object) {                                                                          \
        sync_wake(CALLER, stamp_at(object));                                                                 \
        return REAL(name)(object);                                                                           \
    }

#define WRAP_SEMAPHORE_WAIT(name, parameters, ...)                                                           \
    WRAPS(name);                                                                                             \
    EXPORT int name parameters {                                                                             \
        struct wait wait = wait_begin(CALLER, WAIT_QUEUE);                                                   \
        int result = REAL(name)(__VA_ARGS__);                                                                \
        wait_end_timed(&wait, stamp_at(semaphore), result != 0);                                             \
        return result;                                                                                       \
    }

/* clang-format off */
WRAP_CONDITION_WAIT(pthread_cond_wait, ETIMEDOUT,
    (pthread_cond_t *condition, pthread_mutex_t *lock), condition, lock)
WRAP_CONDITION_WAIT(pthread_cond_clockwait, ETIMEDOUT,
    (pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock, const struct timespec *until),
    condition, lock, clock, until)
WRAP_WAKE(pthread_cond_signal, pthread_cond_t)
WRAP_WAKE(pthread_cond_broadcast, pthread_cond_t)

WRAP_CONDITION_WAIT(cnd_wait, thrd_timedout, (cnd_t *condition, mtx_t *lock), condition, lock)
WRAP_CONDITION_WAIT(cnd_timedwait, thrd_timedout,
    (cnd_t *condition, mtx_t *lock, const struct timespec *until), condition, lock, until)
WRAP_WAKE(cnd_signal, cnd_t)
WRAP_WAKE(cnd_broadcast, cnd_t)

WRAP_SEMAPHORE_WAIT(sem_wait, (sem_t *semaphore), semaphore)
WRAP_SEMAPHORE_WAIT(sem_timedwait, (sem_t *semaphore, const struct timespec *until), semaphore, until)
WRAP_SEMAPHORE_WAIT(sem_clockwait,
    (sem_t *semaphore, clockid_t clock, const struct timespec *until), semaphore, clock, until)
WRAP_WAKE(sem_post, sem_t)
/* clang-format on */

WRAPS(pthread_cond_timedwait);

/* A turn that would outlast the longest pause ends early, and its experiment must then not be used. */
static void cut_turn_short(struct account *account) {
    int64_t excess = LOAD(shm->top_credit) - account->credit - PAUSE_LIMIT;
    struct thread *thread = excess > 0 ? thread_enter() : NULL;
    if (!thread) return;
    credit_forgive(account, excess, CAUSE_PAUSE_LIMIT, host_now());
    thread_leave(thread);
}

/* A turn in an interpreter must last its time in virtual time, or a faster line would give its thread shorter
 * turns. So the thread that times it waits on for what has been earned meanwhile. */
static int wait_out_turn(struct account *account, pthread_cond_t *condition, pthread_mutex_t *lock,
                         struct timespec until) {
    int result = ETIMEDOUT;
    for (int64_t added = 0, more; result == ETIMEDOUT && !host_is_closed(); added += more) {
        more = least(LOAD(shm->top_credit) - account->credit, PAUSE_LIMIT) - added;
        if (more < MILLISECOND) break;
        until.tv_sec += (until.tv_nsec + more) / SECOND;
        until.tv_nsec = (until.tv_nsec + more) % SECOND;
        result = REAL(pthread_cond_timedwait)(condition, lock, &until);
    }
    if (result == ETIMEDOUT) cut_turn_short(account);
    return result;
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                                  const struct timespec *until) {
    struct wait wait = lock_wait_begin(CALLER, lock, WAIT_CONDITION);
    wait_wakes(&wait, stamp_at(lock));
    int result = REAL(pthread_cond_timedwait)(condition, lock, until);
    bool times_turn = wait.thread && wait.flags & SHM_WAIT_IS_CERTAIN;
    if (times_turn && result == ETIMEDOUT)
        result = wait_out_turn(&wait.thread->account, condition, lock, *until);
    lock_wait_end(&wait, lock, stamp_at(condition), result == ETIMEDOUT && !times_turn);
    return result;
}

WRAPS(pthread_barrier_wait);

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier) {
    struct wait wait = wait_begin(CALLER, WAIT_CONDITION);
    wait_at_barrier(&wait, stamp_at(barrier));
    int result = REAL(pthread_barrier_wait)(barrier);
    wait_end(&wait, stamp_at(barrier), ENDED_INSIDE);
    return result;
}
