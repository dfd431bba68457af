/* Three quarters of each round are in the scope "most". */
#include "spin.h"

int main(int argc, char **argv) {
    for (double end = deadline(argc, argv); seconds_now() < end;) {
        CORK_SCOPE("round");
        SPIN(250);
        {
            CORK_SCOPE("most");
            SPIN(750);
        }
        CORK_PROGRESS("round");
    }
}
