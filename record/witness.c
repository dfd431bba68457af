#include "record/witness.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void answer(int socket) {
    /* Under another name, so that whoever signals cork-record by name does not reach it too. */
    prctl(PR_SET_NAME, "cork-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(fd);
    for (unsigned char number; read(socket, &number, 1) == 1;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, number);
        bool saw = sigtimedwait(&one, NULL, &(struct timespec){0}) > 0;
        send(socket, &saw, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

void witness_init(struct witness *witness) {
    int ends[2];
    *witness = (struct witness){.socket = -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return;
    /* A child that sends no SIGCHLD is one that waiting for all children passes over. */
    witness->pid = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    close(ends[!witness->pid ? 0 : 1]);
    if (!witness->pid) answer(ends[1]);
    witness->socket = ends[0];
    setsockopt(witness->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval));
}

void witness_deinit(struct witness *witness) {
    if (witness->socket >= 0) close(witness->socket);
    if (witness->pid > 0 && !kill(witness->pid, SIGKILL)) waitpid(witness->pid, NULL, __WALL);
}

bool witness_saw(const struct witness *witness, int number) {
    bool saw = false;
    while (recv(witness->socket, &saw, 1, MSG_DONTWAIT) == 1) continue; /* an answer that came too late */
    return send(witness->socket, &(unsigned char){(unsigned char)number}, 1, MSG_NOSIGNAL) == 1 &&
           recv(witness->socket, &saw, 1, 0) == 1 && saw;
}
