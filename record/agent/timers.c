#include "record/agent/timers.h"

#include "record/agent/raw_syscall.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/select.h>

#define SHORTEST_PERIOD (10 * MICROSECOND)   /* the kernel allows none shorter */
#define MOST_SAMPLE_COST (100 * MICROSECOND) /* a later one was held up by something else */
#define PROBE_PERIOD (80 * MICROSECOND)
enum { TIMER_TAG = 0x636f726b, FIRST_FD = FD_SETSIZE * 7 / 8, MAX_FD = 8192 };

/* The calling thread's clocks of sampled time, in the kernel's encoding: with and without time in the kernel.
 */
enum { CLOCK_ALL_TICKS = -4, CLOCK_USER_TICKS = -3 };

/* The id of the perf event behind each descriptor that this process's threads opened. */
static _Atomic uint64_t perf_ids[MAX_FD];
static _Atomic int fd_limit;

static int64_t random_between(struct timers *timers, int64_t low, int64_t high) {
    timers->random = scramble(timers->random + 1);
    return low + (int64_t)((timers->random >> 24) % (uint64_t)(high - low));
}

/* The numbers that the agent may take: out of the way of programs that expect the lowest free one, or that
 * use select, and never more than an eighth of the limit. Under a low limit it takes none. */
struct fd_range {
    long first, end;
};

static struct fd_range spare_fds(void) {
    struct rlimit limit = {0};
    raw_syscall(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    long usable = limit.rlim_cur < 8 * MAX_FD ? (long)limit.rlim_cur : 8 * MAX_FD;
    long first = least(usable - usable / 8, FD_SETSIZE);
    return usable < FD_SETSIZE ? (struct fd_range){0}
                               : (struct fd_range){first, least(first + usable / 8, MAX_FD)};
}

static long move_into(struct fd_range range, long fd) {
    long moved = raw_syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, range.first);
    raw_syscall(SYS_close, fd);
    if (moved < range.end) return moved;
    raw_syscall(SYS_close, moved);
    return -1;
}

static void start_perf(struct timers *timers, int32_t tid) {
    struct fd_range spare = spare_fds();
    timers->perf_fd = -1;
    if (!spare.end) return;
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = (uint64_t)settings.sample_period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    long fd = raw_syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0 || (fd = move_into(spare, fd)) < 0) return;

    struct f_owner_ex owner = {F_OWNER_TID, tid};
    if (raw_syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &timers->perf_id) ||
        raw_syscall(SYS_fcntl, fd, F_SETOWN_EX, &owner) ||
        raw_syscall(SYS_fcntl, fd, F_SETSIG, SAMPLE_SIGNAL) || raw_syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC)) {
        raw_syscall(SYS_close, fd);
        return;
    }
    STORE(perf_ids[fd], timers->perf_id);
    for (int limit = LOAD(fd_limit);
         limit <= fd && !atomic_compare_exchange_weak(&fd_limit, &limit, (int)fd + 1);) {
    }
    timers->perf_fd = (int)fd;
}

static int64_t ticked_time(clockid_t clock) {
    struct timespec time = {0};
    raw_syscall(SYS_clock_gettime, clock, &time);
    return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static int64_t kernel_time(void) {
    int64_t user = ticked_time(CLOCK_USER_TICKS);
    return ticked_time(CLOCK_ALL_TICKS) - user;
}

/* Beside perf it must see every tick, to know which ones were in the kernel. */
static void set_timer(struct timers *timers) {
    timers->tick_cpu_time = host_cpu_time();
    timers->tick_kernel_time = kernel_time();
    int64_t period = timers->perf_fd < 0 ? settings.sample_period : 100 * MICROSECOND;
    struct timespec every = {period / (1000 * MILLISECOND), period % (1000 * MILLISECOND)};
    raw_syscall(SYS_timer_settime, timers->timer, 0, &((struct itimerspec){every, {0, 1}}), 0);
}

static void start_timer(struct timers *timers, int32_t tid) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_int = TIMER_TAG,
                             ._sigev_un._tid = tid};
    int timer;
    if (raw_syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer)) return;
    timers->timer = timer;
    set_timer(timers);
}

static void arm(struct timers *timers, int64_t period, int64_t now) {
    timers->armed_at = now;
    timers->armed_for = period;
    raw_syscall(SYS_ioctl, timers->perf_fd, PERF_EVENT_IOC_PERIOD, &timers->armed_for);
}

enum shm_sampler timers_open(struct timers *timers, int32_t tid) {
    *timers = (struct timers){.perf_fd = -1, .timer = -1, .random = (uint64_t)(host_now() + tid)};
    if (settings.sampler == SHM_SAMPLER_PERF) start_perf(timers, tid);
    start_timer(timers, tid);
    return timers->perf_fd >= 0 ? SHM_SAMPLER_PERF
           : timers->timer >= 0 ? SHM_SAMPLER_TIMER
                                : SHM_SAMPLER_NONE;
}

void timers_start(struct timers *timers) {
    if (timers->perf_fd < 0) return;
    /* As if the timer had always run, so that a thread's first microseconds have their fair chance too. */
    int64_t first;
    do first = random_between(timers, SHORTEST_PERIOD, settings.sample_period * 3 / 2);
    while (first > random_between(timers, settings.sample_period / 2, settings.sample_period * 3 / 2));
    arm(timers, first, host_now());
}

/* The program may have closed the descriptor, and opened something else with its number. */
static bool is_perf_event(int fd, uint64_t id) {
    uint64_t found = 0;
    return id && !raw_syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &found) && found == id;
}

void timers_stop(struct timers *timers) {
    int fd = atomic_exchange(&timers->perf_fd, -1), timer = atomic_exchange(&timers->timer, -1);
    if (fd >= 0 && is_perf_event(fd, timers->perf_id)) {
        STORE(perf_ids[fd], 0);
        raw_syscall(SYS_close, fd);
    }
    if (timer >= 0) raw_syscall(SYS_timer_delete, timer);
}

bool timers_own(int fd) {
    return fd >= FIRST_FD && fd < LOAD(fd_limit) && !LOAD(stood_down) &&
           is_perf_event(fd, LOAD(perf_ids[fd]));
}

void timers_after_fork(void) {
    for (int fd = FIRST_FD; fd < LOAD(fd_limit); fd++)
        if (timers_own(fd)) raw_syscall(SYS_close, fd);
}

bool timers_sent(const siginfo_t *signal) {
    if (signal->si_code == SI_TIMER) return signal->si_value.sival_int == TIMER_TAG;
    return signal->si_code == POLL_IN && signal->si_fd >= FIRST_FD && signal->si_fd < LOAD(fd_limit);
}

void timers_suspend(struct timers *timers, bool suspended) {
    if (timers->is_suspended == suspended) return;
    timers->is_suspended = suspended;
    if (timers->perf_fd >= 0)
        raw_syscall(SYS_ioctl, timers->perf_fd, suspended ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE,
                    0);
    if (timers->timer >= 0 && suspended)
        raw_syscall(SYS_timer_settime, timers->timer, 0, &(struct itimerspec){0}, 0);
    if (timers->timer >= 0 && !suspended) set_timer(timers);
}

static int64_t advance(int64_t *last, int64_t latest) {
    int64_t step = latest - *last;
    *last = latest;
    return most(step, 0);
}

int64_t timers_weigh(struct timers *timers, const siginfo_t *signal, int64_t now, bool *in_kernel) {
    *in_kernel = false;
    /* A signal that comes too soon was raised while the last handler was still pausing. */
    bool too_soon = now - timers->armed_at < timers->armed_for / 2;
    if (signal->si_code != SI_TIMER) {
        int64_t late = now - timers->armed_at - timers->armed_for;
        if (late >= 0 && late < MOST_SAMPLE_COST) timers->sample_cost += (late - timers->sample_cost) / 8;
        return too_soon || timers->after_probe ? 0 : settings.sample_period;
    }

    /* With no word from perf for many periods of this thread's running, the program has closed it. */
    if (timers->perf_fd >= 0 && now - timers->armed_at > 16 * settings.sample_period &&
        !is_perf_event(timers->perf_fd, timers->perf_id))
        start_perf(timers, (int32_t)raw_syscall(SYS_gettid));

    int64_t kernel = advance(&timers->tick_kernel_time, kernel_time());
    *in_kernel = kernel > 0;
    if (timers->perf_fd >= 0) return kernel;
    int64_t weight = advance(&timers->tick_cpu_time, host_cpu_time());
    return too_soon ? 0 : weight;
}

void timers_rearm(struct timers *timers, const siginfo_t *signal, bool paused, bool wants_probe,
                  int64_t now) {
    if (timers->perf_fd < 0) {
        if (paused) timers->tick_cpu_time = host_cpu_time();
        timers->armed_at = now;
        timers->armed_for = 40 * MICROSECOND;
        return;
    }
    if (signal->si_code == SI_TIMER && !paused) return;
    /* A fixed period would beat against periodic work. */
    int64_t until_sample = timers->after_probe ? timers->after_probe
                                               : random_between(timers, settings.sample_period / 2,
                                                                settings.sample_period * 3 / 2);
    arm(timers, wants_probe && until_sample > 2 * PROBE_PERIOD ? PROBE_PERIOD : until_sample, now);
    timers->after_probe = until_sample - timers->armed_for;
}
