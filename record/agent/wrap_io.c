/* Reading and writing descriptors. */
#include "record/agent/channel.h"
#include "record/agent/real.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

/* What _FORTIFY_SOURCE calls in place of the plain functions. NOLINTBEGIN(*-reserved-identifier) */
ssize_t __read_chk(int fd, void *bytes, size_t size, size_t room);
ssize_t __pread_chk(int fd, void *bytes, size_t size, off_t at, size_t room);
ssize_t __pread64_chk(int fd, void *bytes, size_t size, off64_t at, size_t room);
ssize_t __recv_chk(int fd, void *bytes, size_t size, size_t room, int flags);
ssize_t __recvfrom_chk(int fd, void *bytes, size_t size, size_t room, int flags, struct sockaddr *from,
                       socklen_t *from_size);
/* NOLINTEND(*-reserved-identifier) */

/* A socket's timeout is the clock's doing, whoever is at the other end. */
static void finish(struct transfer *transfer, ssize_t result) {
    if (result < 0 && errno == EAGAIN)
        wait_end(&transfer->wait, NULL, ENDED_BY_CLOCK);
    else
        transfer_end(transfer, result <= 0);
}

/* `to` is where a datagram is addressed, and `to_size` that address's size. */
#define WRAP_TRANSFER(type, name, direction, to, to_size, parameters, ...)                                   \
    WRAPS(name);                                                                                             \
    EXPORT type name parameters {                                                                            \
        struct transfer transfer = transfer_begin(CALLER, fd, direction);                                    \
        if (transfer.wait.thread && (to))                                                                    \
            wait_wakes(&transfer.wait, channel_stamp_left(channel_to(to, to_size), WRITING));                \
        type result = REAL(name)(__VA_ARGS__);                                                               \
        finish(&transfer, result);                                                                           \
        return result;                                                                                       \
    }
#define WRAP_READ(type, name, ...) WRAP_TRANSFER(type, name, READING, NULL, 0, __VA_ARGS__)
#define WRAP_WRITE(type, name, ...) WRAP_TRANSFER(type, name, WRITING, NULL, 0, __VA_ARGS__)

/* clang-format off */
WRAP_READ(ssize_t, read, (int fd, void *bytes, size_t size), fd, bytes, size)
WRAP_READ(ssize_t, __read_chk, (int fd, void *bytes, size_t size, size_t room), fd, bytes, size, room)
WRAP_READ(ssize_t, readv, (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_READ(ssize_t, pread, (int fd, void *bytes, size_t size, off_t at), fd, bytes, size, at)
WRAP_READ(ssize_t, pread64, (int fd, void *bytes, size_t size, off64_t at), fd, bytes, size, at)
WRAP_READ(ssize_t, __pread_chk,
    (int fd, void *bytes, size_t size, off_t at, size_t room), fd, bytes, size, at, room)
WRAP_READ(ssize_t, __pread64_chk,
    (int fd, void *bytes, size_t size, off64_t at, size_t room), fd, bytes, size, at, room)
WRAP_READ(ssize_t, recv, (int fd, void *bytes, size_t size, int flags), fd, bytes, size, flags)
WRAP_READ(ssize_t, __recv_chk,
    (int fd, void *bytes, size_t size, size_t room, int flags), fd, bytes, size, room, flags)
WRAP_READ(ssize_t, recvfrom,
    (int fd, void *bytes, size_t size, int flags, __SOCKADDR_ARG from, socklen_t *from_size),
    fd, bytes, size, flags, from, from_size)
WRAP_READ(ssize_t, __recvfrom_chk,
    (int fd, void *bytes, size_t size, size_t room, int flags, struct sockaddr *from, socklen_t *from_size),
    fd, bytes, size, room, flags, from, from_size)
WRAP_READ(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), fd, message, flags)
WRAP_READ(int, eventfd_read, (int fd, eventfd_t *value), fd, value)
WRAP_READ(int, accept, (int fd, __SOCKADDR_ARG from, socklen_t *from_size), fd, from, from_size)
WRAP_READ(int, accept4,
    (int fd, __SOCKADDR_ARG from, socklen_t *from_size, int flags), fd, from, from_size, flags)

WRAP_WRITE(ssize_t, write, (int fd, const void *bytes, size_t size), fd, bytes, size)
WRAP_WRITE(ssize_t, writev, (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_WRITE(ssize_t, pwrite, (int fd, const void *bytes, size_t size, off_t at), fd, bytes, size, at)
WRAP_WRITE(ssize_t, pwrite64, (int fd, const void *bytes, size_t size, off64_t at), fd, bytes, size, at)
WRAP_WRITE(ssize_t, send, (int fd, const void *bytes, size_t size, int flags), fd, bytes, size, flags)
WRAP_WRITE(ssize_t, sendfile, (int fd, int source, off_t *at, size_t size), fd, source, at, size)
WRAP_WRITE(ssize_t, sendfile64, (int fd, int source, off64_t *at, size_t size), fd, source, at, size)
WRAP_WRITE(int, eventfd_write, (int fd, eventfd_t value), fd, value)
WRAP_WRITE(int, shutdown, (int fd, int how), fd, how)
WRAP_WRITE(int, fsync, (int fd), fd)
WRAP_WRITE(int, fdatasync, (int fd), fd)
WRAP_TRANSFER(ssize_t, sendto, WRITING, to.__sockaddr__, to_size,
    (int fd, const void *bytes, size_t size, int flags, __CONST_SOCKADDR_ARG to, socklen_t to_size),
    fd, bytes, size, flags, to, to_size)
WRAP_TRANSFER(ssize_t, sendmsg, WRITING, host_can_read(message, sizeof *message) ? message->msg_name : NULL, message->msg_namelen,
    (int fd, const struct msghdr *message, int flags), fd, message, flags)
/* clang-format on */

WRAPS(connect);
WRAPS(close);
WRAPS(dup2);
WRAPS(dup3);

EXPORT int connect(int fd, __CONST_SOCKADDR_ARG to, socklen_t to_size) {
    struct wait wait = wait_begin(CALLER, WAIT_QUEUE);
    if (wait.thread) wait_wakes(&wait, channel_stamp_left(channel_to(to.__sockaddr__, to_size), WRITING));
    int result = REAL(connect)(fd, to, to_size);
    if (wait.thread && !host_is_closed()) channel_connected(fd);
    wait_end(&wait, NULL, ENDED_BY_PEER);
    return result;
}

/* Closing wakes the other end, but most descriptors that are closed have none, and are not worth asking
 * about. */
EXPORT int close(int fd) {
    if (perf_fds_include(fd)) return REAL(close)(-1); /* as far as the program knows, it is not open */
    if (this_thread) channel_hang_up(CALLER, fd);
    channel_forget(fd);
    return REAL(close)(fd);
}

/* A shell asks whether a number is in use before it redirects it. */
#define WRAP_FCNTL(name)                                                                                     \
    WRAPS(name);                                                                                             \
    EXPORT int name(int fd, int command, ...) {                                                              \
        va_list list;                                                                                        \
        va_start(list, command);                                                                             \
        void *argument = va_arg(list, void *);                                                               \
        va_end(list);                                                                                        \
        return REAL(name)(perf_fds_include(fd) ? -1 : fd, command, argument);                                \
    }

WRAP_FCNTL(fcntl)
WRAP_FCNTL(fcntl64)

EXPORT int dup2(int from, int fd) {
    channel_forget(fd);
    return REAL(dup2)(from, fd);
}

EXPORT int dup3(int from, int fd, int flags) {
    channel_forget(fd);
    return REAL(dup3)(from, fd, flags);
}
