/* Works on the same zeros again and again, so its registers keep coming back to the same values. */
#include "spin.h"

char block[256];
unsigned checksum;

static void add_block(void) {
    unsigned sum = 0;
    for (unsigned i = 0; i < sizeof block; i++) sum = sum * 31 + (unsigned)block[i];
    checksum = sum;
}

int main(int argc, char **argv) {
    for (double end = deadline(argc, argv); seconds_now() < end;)
        for (int i = 0; i < 2000; i++) add_block();
}
