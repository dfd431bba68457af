/* Forks from a threaded parent with no exec, with fork handlers and without. */
#include "guest.h"

static void *body(void *unused) {
    work(5);
    return unused;
}

int main(void) {
    get_company();
    int total = 0;
    for (int i = 0; i < 40; i++) {
        pid_t child = i % 2 ? fork() : (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (!child && i % 2) pthread_join(start(body, NULL), NULL);
        work(5);
        if (!child) _exit(i);
        total += WEXITSTATUS(status_of(child));
    }
    SHOW(total);
}
