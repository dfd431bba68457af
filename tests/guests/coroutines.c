/* Switches among coroutines whose stacks are smaller than a signal needs. */
#include "guest.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { COROUTINES = 4, PAGE_BYTES = 4096, STACK_BYTES = 2048 };
static ucontext_t scheduler, coroutines[COROUTINES];
static int steps;

static void body(int nth) {
    for (;; steps++) {
        round_of_work();
        swapcontext(&coroutines[nth], &scheduler);
    }
}

int main(void) {
    round_of_work(); /* finding the mark takes more stack than a coroutine has */
    for (volatile int i = 0; i < COROUTINES; i++) {
        char *low = mmap(NULL, 2 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(low, PAGE_BYTES, PROT_NONE);
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = low + PAGE_BYTES, .ss_size = STACK_BYTES};
        makecontext(&coroutines[i], (void (*)(void))body, 1, i);
    }
    get_company();
    for (volatile int i = 0; i < 1000; i++) swapcontext(&scheduler, &coroutines[i % COROUTINES]);
    SHOW(steps);
}
