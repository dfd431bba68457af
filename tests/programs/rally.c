/* rally ROUNDS [MICROSECONDS]: two threads hand a byte to and fro, with 5 us of work each time. Then one
 * works alone for that long. Prints the CPU time of the whole, in milliseconds. */
#include "spin.h"

#include <pthread.h>
#include <unistd.h>

static int there[2], back[2];

static void *answer(void *unused) {
    for (char ball; read(there[0], &ball, 1) == 1;) {
        SPIN(5);
        if (write(back[1], &ball, 1) != 1) abort();
    }
    return unused;
}

int main(int argc, char **argv) {
    pthread_t partner;
    if (argc < 2 || pipe(there) || pipe(back) || pthread_create(&partner, NULL, answer, NULL)) return 2;
    char ball = 0;
    for (long rounds = strtol(argv[1], NULL, 10); rounds; rounds--) {
        SPIN(5);
        if (write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1) return 1;
    }
    if (argc > 2) SPIN(strtoul(argv[2], NULL, 10));
    printf("%.0f\n", (double)clock() * 1e3 / CLOCKS_PER_SEC);
}
