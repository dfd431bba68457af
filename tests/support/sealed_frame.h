/* Seals any bytes as a frame, so that they get past the checksum. */
#ifndef TESTS_SUPPORT_SEALED_FRAME_H
#define TESTS_SUPPORT_SEALED_FRAME_H

#include "formats/base/vec.h"
#include "formats/trace/seal.h"

static inline void append_number(byte_vec *out, const char *key, size_t key_size, uint32_t number) {
    bytes_append(out, key, key_size);
    bytes_append(out,
                 (unsigned char[]){0xce, (unsigned char)(number >> 24), (unsigned char)(number >> 16),
                                   (unsigned char)(number >> 8), (unsigned char)number},
                 5);
}
#define APPEND_NUMBER(out, key, number) append_number(out, key, sizeof(key) - 1, number)

static inline void sealed_frame_append(byte_vec *out, const char *records, size_t size, uint32_t number) {
    size_t start = out->count;
    APPEND_NUMBER(out,
                  "\x83\xa4type\xa5"
                  "frame\xa6number",
                  number);
    APPEND_NUMBER(out, "\xa4size", (uint32_t)size);
    bytes_append(out, records, size);
    char seal[SEAL_BYTES];
    seal_for(out->items + start, out->count - start, seal);
    bytes_append(out, seal, sizeof seal);
}

#endif
