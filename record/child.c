#include "record/child.h"

#include "formats/base/vec.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Lets the signal take its default action on this process. */
static void suffer(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

/* What the terminal or another process sends to the whole group has reached the command too, if it is still
 * there. */
static bool is_for_child(const struct child *child, const siginfo_t *info) {
    bool has_it_already = witness_saw(child->witness, info->si_signo) && getpgid(child->pid) == getpgrp();
    bool hung_up_leader = info->si_signo == SIGHUP && getsid(0) == getpid();
    return !has_it_already &&
           (hung_up_leader || (info->si_code <= 0 && info->si_pid != child->pid && info->si_pid != getpid()));
}

static void reap(struct child *child) {
    int status;
    pid_t pid;
    while ((pid = waitpid(child->waits_for_all ? -1 : child->pid, &status, WNOHANG)) > 0) {
        if (pid != child->pid) continue;
        child->reaped = true;
        child->status = status;
    }
    child->ended = child->reaped && (pid < 0 || child->interrupted);
}

void child_wait(struct child *child, int64_t timeout, struct status_line *status_line) {
    sigset_t all;
    sigfillset(&all);
    siginfo_t info;
    int number = sigtimedwait(&all, &info, &(struct timespec){timeout / SECOND, timeout % SECOND});
    if (number <= 0 || child->ended) return;

    if (number == SIGCHLD) {
        reap(child);
        return;
    }
    if (!child->reaped && is_for_child(child, &info)) kill(child->pid, number);
    if (number == SIGINT || number == SIGTERM || number == SIGQUIT || number == SIGHUP)
        child->interrupted = true;
    if (child->reaped && child->interrupted) child->ended = true;
    if (number == SIGWINCH) status_line_hide(status_line);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) {
        status_line_hide(status_line);
        suffer(number);
    }
}

struct process {
    pid_t pid, parent;
};

/* The file reads: pid (name) state parent ... and the name may hold anything. */
static struct process read_process(const char *stat_path) {
    char line[256] = "";
    FILE *file = fopen(stat_path, "re");
    if (!file) return (struct process){0};
    const char *name_end = fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    if (!name_end || strlen(name_end) < sizeof ") S ") return (struct process){0};
    return (struct process){(pid_t)strtol(line, NULL, 10),
                            (pid_t)strtol(name_end + strlen(") S "), NULL, 10)};
}

/* The command shares this process's group, for the terminal's sake, so the group cannot be signalled. */
void child_signal_tree(const struct child *child, int number) {
    VEC(struct process) all = {0};
    glob_t paths = {0};
    glob("/proc/[1-9]*/stat", GLOB_NOSORT, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) vec_push(&all, read_process(paths.gl_pathv[i]));
    globfree(&paths);

    VEC(pid_t) tree = {0};
    vec_push(&tree, child->waits_for_all ? getpid() : child->pid);
    for (size_t i = 0; i < tree.count && i <= all.count; i++) {
        if (tree.items[i] != getpid() && tree.items[i] != child->witness->pid) kill(tree.items[i], number);
        vec_each (process, &all)
            if (process->parent == tree.items[i]) vec_push(&tree, process->pid);
    }
    vec_deinit(&all);
    vec_deinit(&tree);
}

int child_pass_on(int status) {
    if (WIFEXITED(status)) return WEXITSTATUS(status);
    /* A core file from this process would replace the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    suffer(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
