/* Ends its first thread, and goes on in another. */
#include "guest.h"

static void *body(void *unused) {
    work(200);
    SHOW(1);
    return unused;
}

int main(void) {
    start(body, NULL);
    pthread_exit(NULL);
}
