/* Seeded random numbers that are the same on every machine. */
#ifndef ANALYZE_ESTIMATE_RANDOM_H
#define ANALYZE_ESTIMATE_RANDOM_H

#include <stdint.h>

/* A number below `limit`. */
static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (uint32_t)((bits >> 32) * limit >> 32);
}

#endif
