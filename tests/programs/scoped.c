/* Scopes in every arrangement, with known numbers of calls. Prints what its callback was told. */
#include "spin.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct cork_async task;

static int descend(int levels) {
    CORK_SCOPE("down");
    if (levels == 1) return 1;
    return 1 + descend(levels - 1);
}

static void *work_on_task(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    CORK_SCOPE("loop");
    for (int i = 0; i < 3; i++) {
        CORK_ASYNC_RESUME(&task);
        {
            CORK_SCOPE("step");
            usleep(2000);
        }
        CORK_ASYNC_SUSPEND(&task);
        usleep(100000);
    }
    CORK_ASYNC_END(&task);
    return unused;
}

/* It never ends, so only the recorder can take its last calls. */
static void *flood_and_stop(void *barrier) {
    for (int i = 0; i < 5000; i++) {
        CORK_SCOPE("parked");
    }
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

static void note_end(const char *name, unsigned long long nanoseconds, void *total) {
    CORK_SCOPE("callback");
    if (!strcmp(name, "task")) *(unsigned long long *)total += nanoseconds;
}

static void use_threads(void) {
    static pthread_barrier_t barrier;
    unsigned long long task_time = 0;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    if (pthread_create(&thread, NULL, flood_and_stop, &barrier)) abort();
    pthread_barrier_wait(&barrier);

    CORK_ON_SCOPE_END(note_end, &task_time);
    CORK_ASYNC_BEGIN(&task, "task");
    if (pthread_create(&thread, NULL, work_on_task, NULL) || pthread_join(thread, NULL)) abort();
    CORK_ON_SCOPE_END(NULL, NULL);
    printf("%llu\n", task_time);
    fflush(stdout);
}

int main(void) {
    CORK_SCOPE("main");
    char name[16];
    for (int i = 0; i < 300000; i++) {
        snprintf(name, sizeof name, "item %d", i % 3);
        CORK_SCOPE(name);
    }
    CORK_EVENT("warm");
    descend(3);
    CORK_EVENT("done");
    {
        CORK_SCOPE("deep");
        descend(1000);
    }
    use_threads();

    CORK_SCOPE_ENTER("outer");
    CORK_SCOPE_ENTER("forgotten");
    CORK_SCOPE_LEAVE("outer");
    CORK_SCOPE_LEAVE("stray");
    if (fork()) return wait(NULL) < 0;
    descend(1);
    for (int i = 0; i < 5000; i++) {
        CORK_SCOPE("before exec");
    }
    return execlp("true", "true", NULL);
}
