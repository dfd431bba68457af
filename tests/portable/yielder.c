/* A spin-wait that only its hint gives away, since it counts its turns. */
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t is_over;

static void end_wait(int number) {
    is_over = number;
}

int main(void) {
    signal(SIGALRM, end_wait);
    alarm(1);
    for (long turns = 0; !is_over; turns++) __asm__ volatile("yield" : "+r"(turns));
}
