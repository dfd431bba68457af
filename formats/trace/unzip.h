/* Turns a trace file into the msgpack bytes that it holds, passing over damaged zstd frames. */
#ifndef FORMATS_TRACE_UNZIP_H
#define FORMATS_TRACE_UNZIP_H

#include "formats/base/vec.h"

#include <stdio.h>

enum unzip_result {
    UNZIP_MORE,    /* bytes were appended */
    UNZIP_DAMAGED, /* some input was passed over; what comes next starts a frame */
    UNZIP_END,
    UNZIP_FAILED,
};

struct unzip;

/* The stream stays the caller's. */
struct unzip *unzip_create(FILE *stream);
void unzip_destroy(struct unzip *unzip);

/* Appends a frame's bytes to `out`, once its checksum holds. A frame far larger than the recorder's (a
 * recompressed trace) comes in pieces, and so does a trace that is not compressed. */
enum unzip_result unzip_next(struct unzip *unzip, byte_vec *out, struct error *error);

#endif
