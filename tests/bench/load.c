/* The loads that Cork's cost is measured on: load KIND ROUNDS. Each round is a fixed amount of work. */
#include "../programs/spin.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* The benchmark times a build with this guess, and builds again with the machine's own figure. */
#ifndef STEPS_PER_US
#define STEPS_PER_US 700L
#endif

/* The state runs through every round, so that rounds cannot overlap. */
#define STEPS(steps)                                                                                         \
    for (long left_ = (steps); left_; left_--) {                                                             \
        state = state * UINT64_C(6364136223846793005) + 1;                                                   \
        __asm__ volatile("" : "+r"(state));                                                                  \
    }

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *idle(void *unused) {
    pause();
    return unused;
}

static void run_cpu(long microseconds, uint64_t state) {
    STEPS(microseconds * STEPS_PER_US);
}

static void *brief(void *unused) {
    run_cpu(100, 1);
    return unused;
}

static void *busy(void *unused) {
    for (int i = 0; i < 20000; i++) CORK_PROGRESS("visit");
    run_cpu(3000, 1);
    return idle(unused);
}

static pthread_t start(void *(*body)(void *)) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, body, NULL)) abort();
    return thread;
}

static void run_locks(long rounds, uint64_t state) {
    start(idle); /* with one thread, the C library's locks are not atomic */
    for (; rounds; rounds--) {
        pthread_mutex_lock(&lock);
        STEPS(STEPS_PER_US / 5);
        pthread_mutex_unlock(&lock);
    }
}

static void run_visits(long rounds, uint64_t state) {
    for (; rounds; rounds--) {
        STEPS(STEPS_PER_US);
        CORK_PROGRESS("visit");
    }
}

/* Keeps a table of strings, and replaces one at random in each round. */
static void run_allocations(long rounds, uint64_t state) {
    static char *table[1 << 12];
    for (; rounds; rounds--) {
        STEPS(1);
        char **slot = &table[state >> 52];
        size_t size = 16 + (state >> 32 & 0xff);
        free(*slot);
        memset(*slot = malloc(size), (int)rounds, size);
    }
}

/* Prints the steps that fit in a microsecond. */
static void time_steps(long microseconds) {
    double start = seconds_now();
    run_cpu(microseconds, 1);
    printf("%.0f\n", (double)(microseconds * STEPS_PER_US) / (seconds_now() - start) / 1e6);
}

/* Prints the nanoseconds that each scope adds to an empty loop. */
static void time_scopes(long rounds) {
    double start = seconds_now();
    for (long i = 0; i < rounds; i++) __asm__ volatile("" ::: "memory");
    double middle = seconds_now();
    for (long i = 0; i < rounds; i++) {
        CORK_SCOPE("scope");
        __asm__ volatile("" ::: "memory");
    }
    printf("%f\n", (seconds_now() - middle - (middle - start)) * 1e9 / (double)rounds);
}

/* Prints the nanoseconds that each mark adds to an empty loop. */
static void time_marks(long rounds) {
    double start = seconds_now();
    for (long i = 0; i < rounds; i++) __asm__ volatile("" ::: "memory");
    double middle = seconds_now();
    for (long i = 0; i < rounds; i++) {
        CORK_PROGRESS("visit");
        __asm__ volatile("" ::: "memory");
    }
    printf("%f\n", (seconds_now() - middle - (middle - start)) * 1e9 / (double)rounds);
}

/* Prints the resident kibibytes once that many threads have each filled a ring. */
static void hold_threads(long threads) {
    for (; threads; threads--) {
        start(busy);
        usleep(10000);
    }
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "VmRSS:", 6)) printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long rounds = strtol(argv[2], NULL, 10);
    if (!strcmp(argv[1], "cpu")) run_cpu(rounds, 1);
    if (!strcmp(argv[1], "pace")) time_steps(rounds);
    if (!strcmp(argv[1], "locks")) run_locks(rounds, 1);
    if (!strcmp(argv[1], "visits")) run_visits(rounds, 1);
    if (!strcmp(argv[1], "allocations")) run_allocations(rounds, 1);
    if (!strcmp(argv[1], "scopes")) time_scopes(rounds);
    if (!strcmp(argv[1], "marks")) time_marks(rounds);
    if (!strcmp(argv[1], "threads")) hold_threads(rounds);
    while (!strcmp(argv[1], "churn") && rounds--) pthread_join(start(brief), NULL);
    while (!strcmp(argv[1], "trickle") && !usleep(2000)) {
        pthread_join(start(brief), NULL);
        CORK_PROGRESS("visit");
    }
}
