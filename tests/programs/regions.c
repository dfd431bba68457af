/* Switches recording on for three stretches of 300 visits each, with other work before, between and after. */
#include "spin.h"

enum { INSIDE = 1000, OUTSIDE = 1000 };

static void outside(void) {
    for (int i = 0; i < 100; i++) {
        SPIN(OUTSIDE);
        CORK_PROGRESS("round");
    }
}

int main(void) {
    for (int region = 0; region < 3; region++) {
        outside();
        CORK_RECORD_START();
        for (int i = 0; i < 300; i++) {
            SPIN(INSIDE);
            CORK_PROGRESS("round");
        }
        CORK_RECORD_STOP();
    }
    outside();
}
