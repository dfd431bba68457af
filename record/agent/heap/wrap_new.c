/* C++'s new and delete, which jemalloc and tcmalloc serve with no call of malloc. Every form takes at most
 * two more words, which are passed on unread. */
#include "record/agent/heap/blocks.h"
#include "record/agent/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

typedef void *new_function(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_function(void *block, uintptr_t second, uintptr_t third);

/* For a library that has the C++ runtime linked into it, where the loader has bound its calls to these. */
static void *plain_new(size_t size) {
    return malloc(size ? size : 1);
}

static void *aligned_new(size_t size, size_t alignment) {
    return aligned_alloc(alignment, (size / alignment + 1) * alignment);
}

/* A runtime that only a plugin has loaded is not next in line. */
static void *resolve(void *_Atomic *known, const char *name, void *last_resort) {
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++.so.1"};
    int saved = errno;
    void *address = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes && !address; i++) {
        void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_NOLOAD);
        if (runtime) address = dlsym(runtime, name);
    }
    if (!address) dlerror();
    errno = saved;
    return *known = address ? address : last_resort;
}

__attribute__((always_inline)) static inline void *allocate(new_function *real, size_t size, uintptr_t second,
                                                            uintptr_t third) {
    struct thread *thread = this_thread;
    if (!thread || thread->heap.is_counted) return real(size, second, third);
    struct heap_stream *stream = heap_is_due(size);
    thread->heap.is_counted = true;
    void *block = real(size, second, third);
    thread->heap.is_counted = false;
    if (stream) heap_sample(CALLER, stream, block, size);
    return block;
}

#define WRAP_NEW(name, last_resort)                                                                          \
    EXPORT new_function wrap_##name __asm__("_Z" #name);                                                     \
    void *wrap_##name(size_t size, uintptr_t second, uintptr_t third) {                                      \
        static void *_Atomic real;                                                                           \
        return allocate(LOAD(real) ?: resolve(&real, "_Z" #name, last_resort), size, second, third);         \
    }

#define WRAP_DELETE(name)                                                                                    \
    EXPORT delete_function wrap_##name __asm__("_Z" #name);                                                  \
    void wrap_##name(void *block, uintptr_t second, uintptr_t third) {                                       \
        static void *_Atomic real;                                                                           \
        heap_will_free(block);                                                                               \
        ((delete_function *)(LOAD(real) ?: resolve(&real, "_Z" #name, free)))(block, second, third);         \
    }

/* clang-format off */
#define WRAP_BOTH(new, delete) \
    WRAP_NEW(new##m, plain_new) \
    WRAP_NEW(new##mRKSt9nothrow_t, plain_new) \
    WRAP_NEW(new##mSt11align_val_t, aligned_new) \
    WRAP_NEW(new##mSt11align_val_tRKSt9nothrow_t, aligned_new) \
    WRAP_DELETE(delete##Pv) \
    WRAP_DELETE(delete##Pvm) \
    WRAP_DELETE(delete##PvRKSt9nothrow_t) \
    WRAP_DELETE(delete##PvSt11align_val_t) \
    WRAP_DELETE(delete##PvmSt11align_val_t) \
    WRAP_DELETE(delete##PvSt11align_val_tRKSt9nothrow_t)

WRAP_BOTH(nw, dl)
WRAP_BOTH(na, da) /* for arrays */
/* clang-format on */
