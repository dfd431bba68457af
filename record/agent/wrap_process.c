/* Forking, ending and waiting for processes. fork is handled where the agent attaches. */
#include "record/agent/attach.h"
#include "record/agent/environment.h"
#include "record/agent/mappings.h"
#include "record/agent/real.h"
#include "record/agent/sync.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *before_shell(const char *command) {
    if (!shm || (!host_is_closed() && environment_is_usable())) return command;
    if (!host_is_closed()) shm_obstruct(shm, OBSTACLE_NO_AGENT, "sh");
    environment_withdraw();
    return command;
}

/* A child with no agent in it leaves no stamp, and did not pause either. */
#define WRAP_CHILD_WAIT(type, name, parameters, ...)                                                         \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        struct wait call = wait_begin(CALLER, WAIT_CONDITION);                                               \
        wait_wakes(&call, own_stamp(KEY_SPAWN));                                                             \
        type result = REAL(name)(__VA_ARGS__);                                                               \
        wait_end(&call, own_stamp(KEY_CHILD_EXIT), ENDED_BY_DEVICE);                                         \
        return result;                                                                                       \
    }

/* clang-format off */
WRAP_CHILD_WAIT(pid_t, wait, (int *status), status)
WRAP_CHILD_WAIT(pid_t, waitpid, (pid_t pid, int *status, int flags), pid, status, flags)
WRAP_CHILD_WAIT(pid_t, wait3, (int *status, int flags, struct rusage *usage), status, flags, usage)
WRAP_CHILD_WAIT(pid_t, wait4,
    (pid_t pid, int *status, int flags, struct rusage *usage), pid, status, flags, usage)
WRAP_CHILD_WAIT(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int flags), type, id, info, flags)
WRAP_CHILD_WAIT(int, system, (const char *command), before_shell(command))
WRAP_CHILD_WAIT(int, pclose, (FILE *stream), stream)
/* clang-format on */

WRAPS(popen);

EXPORT FILE *popen(const char *command, const char *mode) {
    sync_wake(CALLER, own_stamp(KEY_SPAWN));
    return REAL(popen)(before_shell(command), mode);
}

WRAPS(_exit);
WRAPS(vfork);

EXPORT void _exit(int status) {
    attach_end_process();
    REAL(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status) {
    _exit(status);
}

WRAPS(chroot);

/* There may be no /proc afterwards. */
EXPORT int chroot(const char *path) {
    if (shm && !host_is_closed()) mappings_scan_now();
    return REAL(chroot)(path);
}

WRAPS(clone);

EXPORT int clone(int (*body)(void *), void *stack, int flags, void *argument, ...) {
    va_list list;
    va_start(list, argument);
    void *parent_tid = va_arg(list, void *), *storage = va_arg(list, void *),
         *child_tid = va_arg(list, void *);
    va_end(list);
    thread_lend();
    return REAL(clone)(body, stack, flags, argument, parent_tid, storage, child_tid);
}

#if __GLIBC_PREREQ(2, 34)
WRAPS(_Fork);

EXPORT pid_t _Fork(void) {
    thread_lend();
    return REAL(_Fork)();
}
#endif

/* Returns the real vfork. */
__attribute__((used)) static void *before_vfork(void) {
    sync_wake(CALLER, own_stamp(KEY_SPAWN));
    thread_lend();
    return (void *)REAL(vfork);
}

/* vfork returns twice on one stack, so its wrapper can have no frame. */
__asm__(".pushsection .text; .balign 16; .globl vfork; .type vfork, %function\n"
        "vfork: " JUMP_TO_RESULT_OF(before_vfork) "\n.size vfork, . - vfork; .popsection");
