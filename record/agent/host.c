#include "record/agent/host.h"

#include "record/agent/raw_syscall.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

struct shm *shm;

int64_t host_now(void) {
    return shm_now(&shm->clock);
}

int64_t host_cpu_time(void) {
    struct timespec used = {0};
    raw_syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 * MILLISECOND + used.tv_nsec;
}

int64_t host_times_blocked(void) {
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

unsigned host_cpu(void) {
    int saved = errno;
    unsigned cpu = (unsigned)sched_getcpu();
    errno = saved;
    return cpu % SHM_CPUS;
}

void host_sleep(int64_t duration) {
    struct timespec length = {duration / (1000 * MILLISECOND), duration % (1000 * MILLISECOND)};
    raw_syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, 0);
}
