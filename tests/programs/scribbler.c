/* Writes random bytes over Cork's shared memory, as a stray pointer might: scribbler SEED STRIDE. */
#include "../guests/guest.h"

static void scribble(unsigned seed, size_t stride) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512], *end;
    while (fgets(line, sizeof line, maps)) {
        if (!strstr(line, "memfd:cork")) continue;
        enum { DENSE_BYTES = 4 << 20, USED_BYTES = 96 << 20 };
        char *low = (char *)strtoul(line, &end, 16), *high = (char *)strtoul(end + 1, NULL, 16);
        for (char *at = low + seed % stride; at < high && at < low + USED_BYTES; at += stride)
            if (at < low + DENSE_BYTES || *at) *at = (char)rand_r(&seed);
    }
    fclose(maps);
}

int main(int argc, char **argv) {
    MUST(argc == 3);
    get_company();
    work(600);
    SHOW(truncate(getenv("CORK_SHM") ?: "", 0));
    scribble((unsigned)strtol(argv[1], NULL, 10), (size_t)strtol(argv[2], NULL, 10));
    work(200);
    return 4;
}
