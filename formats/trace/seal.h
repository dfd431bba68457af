/* The record that closes each frame with its checksum. zstd's own is gone once a trace has been decompressed,
 * and covers everything at once if it has been compressed again. */
#ifndef FORMATS_TRACE_SEAL_H
#define FORMATS_TRACE_SEAL_H

#include <stddef.h>

enum { SEAL_BYTES = 22 };

/* Writes the seal for a frame's other bytes. */
void seal_for(const char *frame, size_t size, char seal[SEAL_BYTES]);

#endif
