/* Built for Coz, with Debian's coz.h. With a second argument it also calls the profiler after each visit, as
 * newer headers do, and ends in a crash. Prints the number of rounds. */
#include "spin.h"

#include <coz.h>
#include <signal.h>

enum { MOST = 7500, REST = 2500 };

int main(int argc, char **argv) {
    void (*after_visit)(void) = argc > 2 ? (void (*)(void))dlsym(RTLD_DEFAULT, "_coz_add_delays") : NULL;
    long rounds = 0;
    for (double end = deadline(argc, argv); seconds_now() < end; rounds++) {
        COZ_BEGIN("request");
        SPIN(MOST);
        COZ_END("request");
        if (after_visit) after_visit();
        SPIN(REST);
        COZ_PROGRESS_NAMED("round");
    }
    printf("%ld\n", rounds);
    fflush(stdout);
    if (argc > 2) raise(SIGKILL);
}
