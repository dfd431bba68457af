/* A program whose hottest line is not its bottleneck.
 *
 * For each picture, one thread computes a checksum while another blurs and then sharpens it. The checksum's
 * loop takes more time than any other line, so an ordinary profiler puts it first. But that thread always
 * finishes early and waits: only the other two loops decide how many pictures are done each second.
 *
 *   cc -O2 -g -pthread thumbnails.c -o thumbnails
 *   cork-record -- ./thumbnails 10
 *   cork-analyze trace.zst */
#include <cork.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PIXELS = 1 << 20 };
#define MIX UINT64_C(6364136223846793005)

static uint8_t picture[PIXELS];
static pthread_barrier_t next_picture;
static volatile uint64_t checksum, thumbnail;

static void *check_pictures(void *unused) {
    for (;;) {
        uint64_t sum = checksum;
        for (int i = 0; i < PIXELS * 7 / 10; i++) sum = sum * MIX + picture[i];
        checksum = sum;
        pthread_barrier_wait(&next_picture);
    }
    return unused;
}

static uint64_t blur(uint64_t level) {
    for (int i = 0; i < PIXELS * 6 / 10; i++) level = level * MIX + picture[i];
    return level;
}

static uint64_t sharpen(uint64_t level) {
    for (int i = PIXELS * 6 / 10; i < PIXELS; i++) level = level * MIX - picture[i];
    return level;
}

int main(int argc, char **argv) {
    time_t end = time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 10);
    for (int i = 0; i < PIXELS; i++) picture[i] = (uint8_t)i;
    pthread_t checker;
    if (pthread_barrier_init(&next_picture, NULL, 2) || pthread_create(&checker, NULL, check_pictures, NULL))
        return 1;

    long pictures = 0;
    for (; time(NULL) <= end; pictures++) {
        thumbnail = sharpen(blur(thumbnail));
        pthread_barrier_wait(&next_picture);
        CORK_PROGRESS("picture");
    }
    printf("%ld pictures\n", pictures);
    return 0;
}
