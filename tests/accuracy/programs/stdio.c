/* Fork and join between processes, over pipes that only stdio touches. */
#include "knob.h"

static FILE *to_helper, *from_main, *to_main, *from_helper;

static void open_pipe(FILE **reader, FILE **writer) {
    int ends[2];
    MUST(!pipe(ends));
    *reader = fdopen(ends[0], "r");
    *writer = fdopen(ends[1], "w");
}

static void *helper(void *unused) {
    for (;;) {
        while (!fgets((char[8]){0}, 8, from_main)) {
        }
        WORK(A, 3000);
        fprintf(to_main, "%d\n", 1);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    open_pipe(&from_main, &to_helper);
    open_pipe(&from_helper, &to_main);
    setvbuf(to_main, NULL, _IOLBF, 0);
    if (fork_helper()) helper(NULL);
    for (;;) {
        fputs("go\n", to_helper);
        fflush(to_helper);
        WORK(H, 2000);
        while (fscanf(from_helper, "%1s", (char[2]){0}) != 1) {
        }
        WORK(C, 1000);
        DONE();
    }
}
