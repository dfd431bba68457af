/* Exits from one thread while others work, wait and start. */
#include "guest.h"

static void *sleep_for_ever(void *unused) {
    for (;;) usleep(100);
    return unused;
}

static void *quit(void *unused) {
    work(200);
    SHOW(1);
    exit(5);
    return unused;
}

static void *nothing(void *unused) {
    return unused;
}

int main(void) {
    get_company();
    start(sleep_for_ever, NULL);
    start(quit, NULL);
    for (;;) pthread_join(start(nothing, NULL), NULL);
}
