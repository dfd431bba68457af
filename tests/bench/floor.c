/* Preloaded in place of the agent, it does the least that any profiler of this kind must: takes a signal for
 * each millisecond of CPU time, passes locks or allocations on, and notes the time of each mark. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

static int (*real_lock)(pthread_mutex_t *), (*real_unlock)(pthread_mutex_t *);
static volatile uint64_t marked_at;

int pthread_mutex_lock(pthread_mutex_t *lock) {
    if (!real_lock) real_lock = dlsym(RTLD_NEXT, "pthread_mutex_lock");
    return real_lock(lock);
}

int pthread_mutex_unlock(pthread_mutex_t *lock) {
    if (!real_unlock) real_unlock = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    return real_unlock(lock);
}

#ifdef PASSES_MALLOC_ON
void *library_malloc(size_t size) __asm__("__libc_malloc");
void library_free(void *block) __asm__("__libc_free");

void *malloc(size_t size) {
    return library_malloc(size);
}

void free(void *block) {
    library_free(block);
}
#endif

uint64_t cork_mark_v1(int kind, const void *subject, uint64_t value);

uint64_t cork_mark_v1(int kind, const void *subject, uint64_t value) {
    (void)kind, (void)subject, (void)value;
    return marked_at = __builtin_ia32_rdtsc();
}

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
