/* Runs code that it may not read, as a JIT does under a memory protection key. */
#include "guest.h"

#include <sys/mman.h>

#ifdef __x86_64__
static const unsigned char count_down[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3}; /* dec rdi; jnz; ret */
#else
static const unsigned count_down[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0}; /* subs x0, x0, 1; b.ne; ret */
#endif

int main(void) {
    char *page = mmap(NULL, sizeof count_down, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(page != MAP_FAILED);
    memcpy(page, count_down, sizeof count_down);
    __builtin___clear_cache(page, page + sizeof count_down);
    MUST(!mprotect(page, sizeof count_down, PROT_EXEC));
    void (*run)(long);
    memcpy(&run, &page, sizeof run);
    run(500000000);
    work(200);
    SHOW(1);
}
