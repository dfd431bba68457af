/* Works on the smallest stack allowed, with all but a few hundred bytes of it in use. */
#include "guest.h"

#include <limits.h>

enum { LEFT_BYTES = 256 };

__attribute__((noinline)) static void work_at_the_end(char *low) {
    volatile char filler[(char *)__builtin_frame_address(0) - low - LEFT_BYTES];
    filler[0] = 1;
    SPIN(UINT64_C(100000) * (uint64_t)filler[0]);
}

static void *body(void *unused) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    work(200);
    work_at_the_end(low);
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN);
    get_company();
    SHOW(pthread_create(&thread, &attributes, body, NULL));
    SHOW(pthread_join(thread, NULL));
}
