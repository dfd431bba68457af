/* Each round runs two processes that live a few milliseconds: one forked, and one a new program. */
#include "knob.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

int main(int argc, char **argv) {
    if (argc == 3 && !strcmp(argv[1], "child")) {
        static int cuts[KNOBS];
        cuts[A] = (int)strtol(argv[2], NULL, 10);
        knob_cuts = cuts;
        WORK(A, 4000);
        return 0;
    }
    knob_init(argc, argv);
    for (;;) {
        char cut[16];
        snprintf(cut, sizeof cut, "%d", knob_cuts[A]);
        pid_t child;
        MUST(!posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "child", cut, NULL}, environ));
        waitpid(child, NULL, 0);
        if (!fork()) {
            WORK(B, 2500);
            _exit(0);
        }
        wait(NULL);
        DONE();
    }
}
