/* Handles its own page faults, as garbage collectors do. */
#include "guest.h"

#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };
static volatile char *page;
static volatile sig_atomic_t faults;

static void on_fault(int number) {
    faults += number == SIGSEGV;
    mprotect((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE);
}

int main(void) {
    page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, on_fault, 0);
    get_company();
    for (int i = 0; i < 1000; i++) {
        mprotect((void *)page, PAGE_BYTES, PROT_NONE);
        *page = 1;
        round_of_work();
    }
    SHOW(faults);
}
