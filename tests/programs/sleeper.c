/* Works, and then sleeps for longer, in a function of its own. With a second argument it sleeps to deadlines.
 */
#include "spin.h"

#include <unistd.h>

__attribute__((noinline)) static void rest(void) {
    usleep(3000);
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (double end = deadline(argc, argv); seconds_now() < end;) {
        SPIN(1000);
        next.tv_sec += (next.tv_nsec + 4000000) / 1000000000;
        next.tv_nsec = (next.tv_nsec + 4000000) % 1000000000;
        if (argc > 2)
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
        else
            rest();
        CORK_PROGRESS("round");
    }
}
