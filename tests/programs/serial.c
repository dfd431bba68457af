/* One thread: each line is worth its share. Prints the number of rounds. */
#include "spin.h"

enum { MOST = 750, REST = 250 };

int main(int argc, char **argv) {
    long rounds = 0;
    for (double end = deadline(argc, argv); seconds_now() < end; rounds++) {
        SPIN(MOST);
        SPIN(REST);
        CORK_PROGRESS("round");
    }
    printf("%ld\n", rounds);
}
