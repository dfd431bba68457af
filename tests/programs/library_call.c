/* Spends its time inside libc, under a function that is inlined. */
#include "spin.h"

static char text[64];

static inline void format_many(int count) {
    for (int i = 0; i < count; i++) snprintf(text, sizeof text, "%.14g", 1.0 / (i + 3));
}

int main(int argc, char **argv) {
    for (double end = deadline(argc, argv); seconds_now() < end;) {
        format_many(1000);
        CORK_PROGRESS("round");
    }
}
