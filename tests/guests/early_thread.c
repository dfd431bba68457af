/* Starts a thread in a constructor. Built as a library too, that runs before the agent's own. */
#include "guest.h"

static pthread_t early;

static void *body(void *unused) {
    work(200);
    return unused;
}

__attribute__((constructor)) static void begin(void) {
    early = start(body, NULL);
}

int main(void) {
    SHOW(pthread_join(early, NULL));
}
