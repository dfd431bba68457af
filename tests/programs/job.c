/* A few milliseconds of work. It is a set amount, since a job that ended by the clock would not end sooner.
 */
#include "spin.h"

enum { ROUNDS = 10, MOST = 750, REST = 250 };

int main(void) {
    for (int round = 0; round < ROUNDS; round++) {
        SPIN(MOST);
        SPIN(REST);
        CORK_PROGRESS("round");
    }
}
