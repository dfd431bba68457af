/* Line A is in a library that two processes each load, after the fork, at different addresses. */
#include "knob.h"

#ifdef AS_LIBRARY
void plugin_work(volatile int *cuts);
volatile int *knob_cuts;

void plugin_work(volatile int *cuts) {
    knob_cuts = cuts;
    WORK(A, 1000);
}
#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/socket.h>

int main(int argc, char **argv) {
    knob_init(argc, argv);
    int ends[2];
    MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    bool is_helper = fork_helper();
    MUST(!is_helper || mmap(NULL, 1 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);

    char path[4096];
    snprintf(path, sizeof path, "%s.so", argv[0]);
    void (*work)(volatile int *) = (void (*)(volatile int *))dlsym(dlopen(path, RTLD_NOW), "plugin_work");
    if (!is_helper) put(ends[0]); /* the two then take turns */
    for (;;) {
        get(ends[is_helper]);
        work(knob_cuts);
        WORK(H, 400);
        if (!is_helper) DONE();
        put(ends[is_helper]);
    }
}
#endif
