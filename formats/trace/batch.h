/* Decodes a batch of events straight into structs. Nearly all of a trace is batches, and msgpack-c would
 * first build an object for every cell, at several times the cost of all the rest of the replay. */
#ifndef FORMATS_TRACE_BATCH_H
#define FORMATS_TRACE_BATCH_H

#include "formats/base/vec.h"
#include "formats/trace/records.h"
#include "formats/trace/unzip.h"
#include "formats/trace/value.h"

/* Starts zeroed. */
struct batch {
    enum trace_type type;
    size_t rows;
    byte_vec events; /* holds `rows` structs of that type */
};

/* The type of the events, if these bytes open a batch; otherwise TRACE_TYPES. */
enum trace_type batch_type(struct byte_span bytes);

/* Moves *bytes past the batch, if it is whole and in shape. */
enum extent batch_decode(struct batch *batch, struct byte_span *bytes, int64_t base_time);

#endif
