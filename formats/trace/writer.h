/* Writes a trace as a series of independent zstd frames. */
#ifndef FORMATS_TRACE_WRITER_H
#define FORMATS_TRACE_WRITER_H

#include "formats/trace/records.h"

struct trace_writer;

/* The descriptor stays the caller's. */
struct trace_writer *trace_writer_create(int fd, const char *trace_id);
void trace_writer_destroy(struct trace_writer *writer);

/* Adds a record to the open frame. Events go after the frame's other records, in order within each thread and
 * type. */
void trace_write(struct trace_writer *writer, const struct trace_record *record);

void trace_write_event(struct trace_writer *writer, enum trace_type type, const void *event);

#define TRACE_WRITE(writer, TYPE, name, ...)                                                                 \
    trace_write(writer, &(struct trace_record){.type = TRACE_##TYPE, .name = {__VA_ARGS__}})

/* Whether the open frame has grown as large as a frame should be. */
bool trace_writer_is_full(const struct trace_writer *writer);

/* Writes the open frame out, as part of `run`. No event in a later frame may be older than `watermark`.
 * After one failure nothing more is written. */
bool trace_writer_flush(struct trace_writer *writer, int64_t run, int64_t watermark, struct error *error);

/* The same, for copying a trace: the frame keeps the id, numbers and times that it had. */
bool trace_writer_flush_as(struct trace_writer *writer, struct trace_frame opening, struct error *error);

/* A frame that would take the trace past this size is dropped, and the next one takes its number. */
void trace_writer_limit(struct trace_writer *writer, int64_t size);

int64_t trace_writer_size(const struct trace_writer *writer); /* bytes written so far */

#endif
