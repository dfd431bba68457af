#include "record/agent/host.h"

#include "record/agent/raw_syscall.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

struct shm *shm;
struct shm_settings settings;
atomic_bool stood_down;

int64_t host_now(void) {
    return shm_now(&settings.clock);
}

int64_t host_read_clock(clockid_t clock) {
    struct timespec time = {0};
    raw_syscall(SYS_clock_gettime, clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t host_cpu_time(void) {
    return host_read_clock(CLOCK_THREAD_CPUTIME_ID);
}

struct switches host_switches(void) {
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return (struct switches){usage.ru_nvcsw + usage.ru_nivcsw, usage.ru_nvcsw};
}

unsigned host_cpu(void) {
    int saved = errno;
    unsigned cpu = (unsigned)sched_getcpu();
    errno = saved;
    return cpu % SHM_CPUS;
}

void host_sleep(int64_t duration) {
    struct timespec length = {duration / SECOND, duration % SECOND};
    raw_syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, 0);
}

/* The kernel reads the set before it rejects the bad first argument, so this tests an address and does
 * nothing. */
bool host_can_read(const void *address, size_t size) {
    enum { SET_BYTES = 8 };
    uintptr_t first = (uintptr_t)address / SMALLEST_PAGE_BYTES,
              last = ((uintptr_t)address + size - 1) / SMALLEST_PAGE_BYTES;
    for (uintptr_t page = first; page <= last; page++)
        if (!page || raw_syscall(SYS_rt_sigprocmask, -1, page * SMALLEST_PAGE_BYTES, 0, SET_BYTES) != -EINVAL)
            return false;
    return first <= last;
}
