#include "record/agent/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>

/* The linker's names for the ends of the section. */
extern struct real_function first_function[] __asm__("__start_cork_real")
    __attribute__((visibility("hidden")));
extern struct real_function functions_end[] __asm__("__stop_cork_real") __attribute__((visibility("hidden")));

void *real_resolve(struct real_function *function) {
    int saved = errno;
    /* On x86-64 these have an older version, with another layout, that dlsym may prefer. */
    static const char conditions[] = "pthread_cond_";
    bool versioned =
        !strncmp(function->name, conditions, sizeof conditions - 1) && !strstr(function->name, "clock");
    void *address = versioned ? dlvsym(RTLD_NEXT, function->name, "GLIBC_2.3.2") : NULL;
    if (!address) address = dlsym(RTLD_NEXT, function->name);
    if (!address) dlerror();
    atomic_store_explicit(&function->address, address, memory_order_relaxed);
    errno = saved;
    return address;
}

void real_resolve_all(void) {
    static atomic_bool done;
    if (done || atomic_exchange(&done, true)) return;
    for (struct real_function *function = first_function; function < functions_end; function++)
        if (!function->address) real_resolve(function);
}
