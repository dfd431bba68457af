/* Futexes through syscall(), as Rust's standard library and C++20's waits use them. */
#include "record/agent/raw_syscall.h"
#include "record/agent/real.h"
#include "record/agent/sync.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <unistd.h>

WRAPS(syscall);

enum { SYSCALL_ARGUMENTS = 6 };

static bool waits(long operation) {
    return operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI ||
           operation == FUTEX_WAIT_REQUEUE_PI;
}

EXPORT long syscall(long number, ...) {
    /* As the real one does, this takes six arguments whether they were given or not. */
    long given[SYSCALL_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++) given[i] = va_arg(list, long);
    va_end(list);

    struct wait wait = {0};
    struct shm_stamp *stamp = number == SYS_futex ? stamp_for(KEY_ADDRESS, (uint64_t)given[0]) : NULL;
    if (stamp && waits((int)given[1] & FUTEX_CMD_MASK))
        wait = wait_begin(CALLER, WAIT_CONDITION);
    else if (stamp)
        sync_wake(CALLER, stamp);

    long result = REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    wait_end_timed(&wait, stamp, result < 0 && errno == ETIMEDOUT);
    return result;
}
