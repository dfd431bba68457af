/* Overflows its stack, and must die of that. */
#include "guest.h"

static int descend(int depth) {
    volatile char frame[1024] = {(char)depth};
    return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

int main(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    get_company();
    work(200);
    SHOW(1);
    return descend(0);
}
