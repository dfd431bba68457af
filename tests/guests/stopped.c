/* Is stopped and continued many times, as a CPU quota or a shell's job control would do. */
#include "guest.h"

int main(void) {
    pid_t child = fork();
    if (!child) {
        get_company();
        work(200);
        exit(3);
    }
    int status;
    do {
        usleep(10000);
        kill(child, SIGSTOP);
        waitpid(child, &status, WUNTRACED);
        usleep(10000);
    } while (WIFSTOPPED(status) && !kill(child, SIGCONT));
    SHOW(status);
}
