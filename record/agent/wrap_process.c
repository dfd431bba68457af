/* Starting, signalling, ending and waiting for processes. fork is handled where the agent attaches. */
#include "record/agent/attach.h"
#include "record/agent/real.h"
#include "record/agent/sync.h"

#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static struct shm_stamp *own_stamp(enum key_space space) {
    return this_thread ? stamp_for(space, (uint64_t)this_thread->pid) : NULL;
}

/* `left` and `awaited` are stamps, or NULL. A child with no agent in it leaves none, and did not pause
 * either. */
#define WRAP_WAIT(type, name, left, awaited, ender, parameters, ...)                                         \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        struct wait call = wait_begin(CALLER, WAIT_CONDITION);                                               \
        wait_wakes(&call, left);                                                                             \
        type result = REAL(name)(__VA_ARGS__);                                                               \
        wait_end(&call, awaited, ender);                                                                     \
        return result;                                                                                       \
    }
#define WRAP_CHILD_WAIT(type, name, ...)                                                                     \
    WRAP_WAIT(type, name, own_stamp(KEY_SPAWN), own_stamp(KEY_CHILD_EXIT), ENDED_BY_DEVICE, __VA_ARGS__)
#define WRAP_SIGNAL_WAIT(name, ...)                                                                          \
    WRAP_WAIT(int, name, NULL, stamp_for(KEY_SIGNAL, 0), ENDED_BY_CLOCK, __VA_ARGS__)

#define WRAP_WAKE(type, name, stamp, parameters, ...)                                                        \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        sync_wake(CALLER, stamp);                                                                            \
        return REAL(name)(__VA_ARGS__);                                                                      \
    }
#define WRAP_KILL(name, ...) WRAP_WAKE(int, name, number ? stamp_for(KEY_SIGNAL, 0) : NULL, __VA_ARGS__)

/* clang-format off */
WRAP_CHILD_WAIT(pid_t, wait, (int *status), status)
WRAP_CHILD_WAIT(pid_t, waitpid, (pid_t pid, int *status, int flags), pid, status, flags)
WRAP_CHILD_WAIT(pid_t, wait3, (int *status, int flags, struct rusage *usage), status, flags, usage)
WRAP_CHILD_WAIT(pid_t, wait4,
    (pid_t pid, int *status, int flags, struct rusage *usage), pid, status, flags, usage)
WRAP_CHILD_WAIT(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int flags), type, id, info, flags)
WRAP_CHILD_WAIT(int, system, (const char *command), command)
WRAP_CHILD_WAIT(int, pclose, (FILE *stream), stream)

WRAP_SIGNAL_WAIT(pause, (void), )
WRAP_SIGNAL_WAIT(sigsuspend, (const sigset_t *mask), mask)
WRAP_SIGNAL_WAIT(sigwait, (const sigset_t *set, int *number), set, number)
WRAP_SIGNAL_WAIT(sigwaitinfo, (const sigset_t *set, siginfo_t *info), set, info)
WRAP_SIGNAL_WAIT(sigtimedwait,
    (const sigset_t *set, siginfo_t *info, const struct timespec *timeout), set, info, timeout)

WRAP_KILL(kill, (pid_t pid, int number), pid, number)
WRAP_KILL(pthread_kill, (pthread_t thread, int number), thread, number)
WRAP_KILL(tgkill, (pid_t pid, pid_t tid, int number), pid, tid, number)
WRAP_KILL(sigqueue, (pid_t pid, int number, const union sigval value), pid, number, value)

#define WRAP_SPAWN(name) \
    WRAP_WAKE(int, name, own_stamp(KEY_SPAWN), \
        (pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions, \
         const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]), \
        pid, file, actions, attributes, arguments, environment)
WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)
WRAP_WAKE(FILE *, popen, own_stamp(KEY_SPAWN), (const char *command, const char *mode), command, mode)
/* clang-format on */

WRAPS(_exit);
WRAPS(vfork);

EXPORT void _exit(int status) {
    attach_end_process();
    REAL(_exit)(status);
    __builtin_unreachable();
}

/* Returns the real vfork. */
__attribute__((used)) static void *before_vfork(void) {
    sync_wake(CALLER, own_stamp(KEY_SPAWN));
    if (this_thread) this_thread->lent = true;
    return (void *)REAL(vfork);
}

/* vfork returns twice on one stack, so its wrapper can have no frame. */
EXPORT __attribute__((naked)) pid_t vfork(void) {
    __asm__("push %rax; call before_vfork; pop %rcx; jmp *%rax");
}
