#include "record/agent/attach.h"

#include "record/agent/mappings.h"
#include "record/agent/raw_syscall.h"
#include "record/agent/real.h"
#include "record/agent/ring.h"
#include "record/agent/sync.h"
#include "record/agent/wrap_signal.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define LONGEST_START (50 * MILLISECOND)

static pthread_key_t exit_hook;

static void on_thread_exit(void *unused) {
    (void)unused;
    sync_exit((uintptr_t)on_thread_exit,
              (struct shm_stamp *[]){stamp_for(KEY_THREAD, (uint64_t)pthread_self()), NULL});
}

static void begin_thread(struct thread *thread, struct stack_range stack, uintptr_t site, int64_t cpu_time) {
    pthread_setspecific(exit_hook, thread);
    thread_begin(thread, stack, site, cpu_time);
}

void attach_thread(struct thread *thread, struct stack_range stack, uintptr_t site) {
    begin_thread(thread, stack, site, host_cpu_time());
}

void attach_stranger(void) {
    struct thread *thread = thread_reserve(LOAD(shm->top_credit));
    if (thread) attach_thread(thread, (struct stack_range){0}, (uintptr_t)attach_stranger);
}

static void before_fork(void) {
    sync_wake(&(struct wrapper_frame){0, (uintptr_t)before_fork}, NULL);
}

static void in_forked_child(void) {
    int64_t cpu_time = host_cpu_time();
    const struct thread *parent = this_thread;
    this_thread = NULL;
    timers_after_fork();
    mappings_after_fork();
    if (!parent || LOAD(shm->closed)) return;
    struct stack_range stack = parent->stack;
    struct thread *thread = thread_reserve(parent->account.credit);
    if (!thread) return;
    stamp_leave(&thread->account, stamp_for(KEY_FORKED, (uint64_t)thread->pid), host_now());
    begin_thread(thread, stack, (uintptr_t)in_forked_child, cpu_time);
}

static struct shm *map_shared_memory(void) {
    const char *path = getenv(SHM_VARIABLE);
    long fd = path ? raw_syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
    if (fd < 0) return NULL;
    /* After the recorder ends, its pid and so this path may come to mean something else. */
    struct stat status = {0};
    bool fits = !raw_syscall(SYS_fstat, fd, &status) && status.st_size == sizeof(struct shm);
    long address = fits ? raw_syscall(SYS_mmap, 0, sizeof(struct shm), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_NORESERVE, fd, 0)
                        : -1;
    raw_syscall(SYS_close, fd);
    if (address < 0) return NULL;

    struct shm *mapped = (struct shm *)address;
    raw_syscall(SYS_madvise, mapped, sizeof *mapped, MADV_DONTDUMP);
    if (mapped->magic == SHM_MAGIC && !LOAD(mapped->closed)) return mapped;
    raw_syscall(SYS_munmap, mapped, sizeof *mapped);
    return NULL;
}

static struct stack_range main_stack(void) {
    extern void *stack_end __asm__("__libc_stack_end");
    enum { USUAL_SIZE = 8 << 20 };
    struct rlimit limit = {0};
    raw_syscall(SYS_prlimit64, 0, RLIMIT_STACK, 0, &limit);
    uintptr_t high = (uintptr_t)stack_end;
    return (struct stack_range){high - (limit.rlim_cur < USUAL_SIZE ? limit.rlim_cur : USUAL_SIZE), high};
}

/* An exec ends the process's threads without a word. */
static void release_earlier_rings(int32_t pid) {
    for (uint32_t ring = 0; ring < LOAD(shm->rings_used) && ring < SHM_THREADS; ring++)
        if (LOAD(shm->rings[ring].owner) == pid) ring_release((int)ring);
}

/* A new program goes on from the virtual time of whatever started it, if that was a moment ago. */
static int64_t inherited_credit(int32_t pid, int32_t parent) {
    const struct shm_stamp *stamp =
        stamp_newer(stamp_for(KEY_FORKED, (uint64_t)pid), stamp_for(KEY_SPAWN, (uint64_t)parent));
    return host_now() - LOAD(stamp->time) < LONGEST_START ? LOAD(stamp->credit) : LOAD(shm->top_credit);
}

static bool is_ignored(void) {
    const char *glob = shm->process_globs;
    for (; *glob; glob += strlen(glob) + 1)
        if (!fnmatch(glob, program_invocation_short_name, 0) || !fnmatch(glob, program_invocation_name, 0))
            return false;
    return glob != shm->process_globs;
}

static void join_recording(void) {
    int64_t cpu_time = host_cpu_time();
    real_resolve_all();
    struct shm *mapped = map_shared_memory();
    if (!mapped || pthread_key_create(&exit_hook, on_thread_exit) ||
        pthread_atfork(before_fork, NULL, in_forked_child))
        return;
    shm = mapped;
    signal_take_over();

    int32_t pid = (int32_t)raw_syscall(SYS_getpid), parent = (int32_t)raw_syscall(SYS_getppid);
    process_ignored = is_ignored();
    release_earlier_rings(pid);
    /* The command's own modules are announced at once, so that its first samples have whole stacks. */
    if (parent == shm->recorder_pid) mappings_scan();
    struct thread *thread = thread_reserve(inherited_credit(pid, parent));
    if (thread) begin_thread(thread, main_stack(), (uintptr_t)join_recording, cpu_time);
}

bool attach(void) {
    static atomic_bool tried;
    if (!LOAD(tried) && !atomic_exchange(&tried, true)) {
        int saved = errno;
        join_recording();
        errno = saved;
    }
    return shm && !LOAD(shm->closed);
}

__attribute__((constructor)) static void on_load(void) {
    attach();
}

/* Its parent, a reader of its pipes, or a handler of SIGCHLD may be waiting for this. */
__attribute__((destructor)) void attach_end_process(void) {
    struct shm_stamp *parents = stamp_for(KEY_CHILD_EXIT, (uint64_t)raw_syscall(SYS_getppid));
    sync_exit((uintptr_t)attach_end_process,
              (struct shm_stamp *[]){parents, stamp_for(KEY_HANG_UP, 0), stamp_for(KEY_SIGNAL, 0), NULL});
}
