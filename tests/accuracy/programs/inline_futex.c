/* Fork and join over futex calls that pass no function of the C library. */
#include "knob.h"

#include <linux/futex.h>
#include <sys/syscall.h>

static atomic_int turn;

static void futex(long operation, long value) {
    long number = SYS_futex;
    register long timeout __asm__("r10") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(&turn), "S"(operation), "d"(value), "r"(timeout)
                     : "rcx", "r11", "memory");
}

static void pass_turn(int to) {
    turn = to;
    futex(FUTEX_WAKE_PRIVATE, 1);
}

static void *helper(void *unused) {
    for (;;) {
        while (!turn) futex(FUTEX_WAIT_PRIVATE, 0);
        WORK(A, 4000);
        pass_turn(0);
    }
    return unused;
}

int main(int argc, char **argv) {
    knob_init(argc, argv);
    spawn(helper, 1);
    for (;;) {
        pass_turn(1);
        WORK(B, 1500);
        while (turn) futex(FUTEX_WAIT_PRIVATE, 1);
        WORK(C, 1000);
        DONE();
    }
}
