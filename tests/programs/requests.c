/* Requests begin on one thread and end on another, one at a time. Prints how many there were. */
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

enum { SERVE = 1500, THINK = 300 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool asked, closing;

static void set_asked(bool value) {
    pthread_mutex_lock(&lock);
    asked = value;
    pthread_cond_signal(&changed);
    while (asked == value) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void *serve(void *unused) {
    pthread_setname_np(pthread_self(), "server");
    for (set_asked(false); !closing; set_asked(false)) {
        SPIN(SERVE);
        CORK_END_ID("request", 7);
        CORK_PROGRESS("served");
    }
    return unused;
}

int main(int argc, char **argv) {
    /* As servers do, so that only one thread takes signals. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);

    pthread_t server;
    asked = true;
    if (pthread_create(&server, NULL, serve, NULL)) return 1;
    pthread_mutex_lock(&lock);
    while (asked) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);

    long requests = 0;
    for (double end = deadline(argc, argv); seconds_now() < end; requests++) {
        SPIN(THINK);
        CORK_BEGIN_ID("request", 7);
        set_asked(true);
    }
    pthread_mutex_lock(&lock);
    closing = asked = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(server, NULL);
    printf("%ld\n", requests);
}
