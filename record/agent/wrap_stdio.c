/* stdio reads and writes without passing the wrappers of read and write. These are the calls that programs
 * talk through, caught when they must go to the descriptor. What the others wait for is found as an unseen
 * wait. */
#include "record/agent/channel.h"
#include "record/agent/real.h"

#include <stdio.h>

/* NOLINTBEGIN(*-reserved-identifier) */
char *__fgets_chk(char *line, size_t room, int size, FILE *stream);
size_t __fread_chk(void *items, size_t room, size_t size, size_t count, FILE *stream);
/* NOLINTEND(*-reserved-identifier) */

/* A race with another thread on this stream only costs a guess. */
static struct transfer begin(const struct wrapper_frame *caller, const FILE *stream,
                             enum direction direction) {
    if (!stream || stream->_fileno < 0) return (struct transfer){0};
    bool goes_to_descriptor = direction == READING ? stream->_IO_read_ptr >= stream->_IO_read_end
                                                   : stream->_IO_write_ptr > stream->_IO_write_base;
    return goes_to_descriptor ? transfer_begin(caller, stream->_fileno, direction) : (struct transfer){0};
}

#define WRAP_STREAM(type, name, direction, parameters, ...)                                                  \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        struct transfer transfer = begin(CALLER, stream, direction);                                         \
        type result = REAL(name)(__VA_ARGS__);                                                               \
        transfer_end(&transfer, transfer.wait.thread && stream->_flags & _IO_EOF_SEEN);                      \
        return result;                                                                                       \
    }

/* clang-format off */
WRAP_STREAM(char *, fgets, READING, (char *line, int size, FILE *stream), line, size, stream)
WRAP_STREAM(char *, __fgets_chk, READING,
    (char *line, size_t room, int size, FILE *stream), line, room, size, stream)
WRAP_STREAM(size_t, fread, READING,
    (void *items, size_t size, size_t count, FILE *stream), items, size, count, stream)
WRAP_STREAM(size_t, __fread_chk, READING,
    (void *items, size_t room, size_t size, size_t count, FILE *stream), items, room, size, count, stream)
WRAP_STREAM(ssize_t, getdelim, READING,
    (char **line, size_t *room, int end, FILE *stream), line, room, end, stream)
WRAP_STREAM(ssize_t, __getdelim, READING,
    (char **line, size_t *room, int end, FILE *stream), line, room, end, stream)
WRAP_STREAM(int, fgetc, READING, (FILE *stream), stream)
WRAP_STREAM(int, getc, READING, (FILE *stream), stream)
WRAP_STREAM(int, fflush, WRITING, (FILE *stream), stream)
/* clang-format on */

WRAPS(fclose);

EXPORT int fclose(FILE *stream) {
    int fd = stream ? stream->_fileno : -1;
    if (this_thread) channel_hang_up(CALLER, fd);
    channel_forget(fd);
    return REAL(fclose)(stream);
}
