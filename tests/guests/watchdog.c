/* Has a thread that gives up if the other is silent for a second. */
#include "guest.h"

static _Atomic long beats;

static void *watch(void *unused) {
    for (long seen = -1; beats != seen; sleep(1)) seen = beats;
    abort();
    return unused;
}

int main(void) {
    for (int i = 0; i < 3; i++) get_company();
    start(watch, NULL);
    for (; beats < 150; usleep(5000)) beats++;
    SHOW(beats);
}
