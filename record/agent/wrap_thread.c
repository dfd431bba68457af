/* Starting and joining threads, and unloading code. */
#include "record/agent/attach.h"
#include "record/agent/mappings.h"
#include "record/agent/real.h"
#include "record/agent/sync.h"

#include <dlfcn.h>
#include <pthread.h>

WRAPS(pthread_create);
WRAPS(pthread_join);
WRAPS(dlclose);

static void *run_thread(void *reserved) {
    struct thread *thread = reserved;
    struct thread_launch launch = thread->launch;
    /* Thread-local storage takes an unknown part of the stack's size, so count on half of it only. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    attach_thread(thread,
                  (struct stack_range){here - launch.stack_size / 2, here + sizeof(struct wrapper_frame)},
                  (uintptr_t)launch.body);
    return launch.body(launch.argument);
}

static size_t stack_size(const pthread_attr_t *attributes) {
    pthread_attr_t defaults;
    size_t size = 0;
    if (!attributes && pthread_attr_init(&defaults)) return 0;
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    return size;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*body)(void *),
                          void *argument) {
    struct thread *child = NULL;
    if (attach()) {
        sync_wake(CALLER, NULL);
        child = thread_reserve(this_thread ? this_thread->account.credit : LOAD(shm->top_credit));
    }
    if (!child) return REAL(pthread_create)(handle, attributes, body, argument);

    child->launch = (struct thread_launch){body, argument, stack_size(attributes)};
    int failure = REAL(pthread_create)(handle, attributes, run_thread, child);
    if (failure) thread_unreserve(child);
    return failure;
}

EXPORT int pthread_join(pthread_t handle, void **result) {
    struct wait wait = wait_begin(CALLER, WAIT_CONDITION);
    int failure = REAL(pthread_join)(handle, result);
    if (wait.thread) wait_end_woken(&wait, stamp_for(KEY_THREAD, (uint64_t)handle));
    return failure;
}

/* dlopen needs no wrapper, which would also hide its caller from the loader's search. */
EXPORT int dlclose(void *library) {
    int failure = REAL(dlclose)(library);
    mappings_forget();
    return failure;
}
