/* Allocates from two threads and a child. It is also built with other allocators, and with sanitizers. */
#include "guest.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t total;

static void *churn(void *unused) {
    for (size_t i = 0; i < 50000; i++) {
        char *volatile block = calloc(1, 16 + i % 3000);
        pthread_mutex_lock(&lock);
        total += (size_t)block[i % 16] + 1;
        pthread_mutex_unlock(&lock);
        free(block);
        if (i % 100 == 0) round_of_work();
    }
    return unused;
}

int main(void) {
    pthread_t other = start(churn, NULL);
    churn(NULL);
    pthread_join(other, NULL);
    pid_t child = fork();
    if (!child) _exit(churn(NULL) != NULL);
    SHOW(status_of(child));
    SHOW(total);
}
