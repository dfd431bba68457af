/* Installs a seccomp filter, as its arguments say.
 *
 *   (none)                   allows little but output, and works inside that
 *   strict                   the same, with the kernel's own short list
 *   refuse-perf COMMAND...   runs the command with perf events refused
 *   kill-perf COMMAND...     the same, but asking for one is fatal */
#include "guest.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define ON(call, action) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, action)
#define ALLOW(call) ON(call, SECCOMP_RET_ALLOW)
#define INSTALL(filter)                                                                                      \
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,                                 \
            &(struct sock_fprog){COUNT_OF(filter), filter})

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
    unsigned on_perf = strcmp(mode, "kill-perf") != 0 ? SECCOMP_RET_ERRNO | EACCES : SECCOMP_RET_KILL_PROCESS;
    struct sock_filter no_perf[] = {LOAD_NUMBER, ON(perf_event_open, on_perf),
                                    BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
    struct sock_filter little[] = {LOAD_NUMBER, ALLOW(write), ALLOW(exit_group),
                                   BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (argc > 2) {
        MUST(!INSTALL(no_perf));
        return execvp(argv[2], argv + 2);
    }

    bool is_strict = !strcmp(mode, "strict");
    if (!is_strict) get_company();
    work(200);
    MUST(is_strict ? !prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) : !INSTALL(little));
    work(50);
    MUST(write(STDOUT_FILENO, "inside\n", 7) == 7);
    if (is_strict) syscall(SYS_exit, 0);
}
