/* Preloaded in place of the agent: a library that only takes a signal for each millisecond of CPU time.
 * No sampling profiler can cost less. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

static void on_signal(int number) {
    (void)number;
}

__attribute__((constructor)) static void on_load(void) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000,
                                    .exclude_kernel = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    signal(SIGURG, on_signal);
    fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
    fcntl(fd, F_SETSIG, SIGURG);
    fcntl(fd, F_SETFL, O_ASYNC);
}
