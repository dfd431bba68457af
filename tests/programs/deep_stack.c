/* Spends its time under the frames that are hardest to unwind. */
#include "spin.h"

#include <signal.h>

static int compare(const void *a, const void *b) {
    SPIN(20);
    return *(const int *)a - *(const int *)b;
}

static void on_signal(int number) {
    static int numbers[64];
    qsort(numbers, 64, sizeof *numbers, compare); /* NOLINT: the signal comes from raise, so this is safe */
    numbers[0] = number;
}

__attribute__((noinline)) static void realigned(int size) {
    _Alignas(64) char aligned[64];
    char variable[size];
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
    raise(SIGUSR1);
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    signal(SIGUSR1, on_signal);
    for (double end = deadline(argc, argv); seconds_now() < end;) realigned(argc);
}
