#include "record/agent/channel.h"

#include "record/agent/raw_syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/stat.h>

#define FD_FOLDER "/proc/thread-self/fd/" /* the first thread may have ended */

enum channel_type {
    CHANNEL_DEVICE, /* a file, or anything else that no process answers */
    CHANNEL_TIMER,
    CHANNEL_SIGNALS,
    CHANNEL_OUTSIDE,
    CHANNEL_PIPE,     /* named by its inode */
    CHANNEL_FIFO,     /* likewise; anyone may hold the other end */
    CHANNEL_EVENT,    /* the kernel gives an eventfd no cheap name, so they all share one */
    CHANNEL_UNIX,     /* nor does it name a Unix socket's peer */
    CHANNEL_STREAM,   /* TCP: named by its own port, then its peer's, which a listener has none of */
    CHANNEL_DATAGRAM, /* UDP: likewise, but only the port that receives counts, as the other may be any */
};

/* The C library closes descriptors without passing a wrapper, so an answer is trusted for a quarter second.
 */
enum { REMEMBERED_FDS = 1 << 16, AGE_SHIFT = 28, PORT_BITS = 16 };

/* The channel's type and name, and when that was learnt, in one word. */
static _Atomic uint64_t remembered[REMEMBERED_FDS];

static bool is_in_tree(int32_t pid) {
    for (uint32_t ring = 0; ring < LOAD(shm->rings_used) && ring < SHM_THREADS; ring++)
        if (LOAD(shm->rings[ring].owner) == pid) return true;
    /* Whoever made a socket pair may have left it to its children. */
    return !pid || raw_syscall(SYS_kill, pid, 0) == -ESRCH;
}

static int socket_option(int fd, int option) {
    int values[3] = {0}; /* a peer's credentials open with its pid */
    raw_syscall(SYS_getsockopt, fd, SOL_SOCKET, option, values, &(socklen_t){sizeof values});
    return values[0];
}

/* The port is at the same place in both kinds of address. */
static struct channel identify_socket(int fd) {
    struct sockaddr_in6 own = {0}, peer = {0};
    raw_syscall(SYS_getsockname, fd, &own, &(socklen_t){sizeof own});
    if (own.sin6_family == AF_UNIX)
        return (struct channel){is_in_tree(socket_option(fd, SO_PEERCRED)) ? CHANNEL_UNIX : CHANNEL_OUTSIDE,
                                0};
    if (own.sin6_family != AF_INET && own.sin6_family != AF_INET6)
        return (struct channel){CHANNEL_OUTSIDE, 0};
    raw_syscall(SYS_getpeername, fd, &peer, &(socklen_t){sizeof peer});
    uint8_t type = socket_option(fd, SO_TYPE) == SOCK_DGRAM ? CHANNEL_DATAGRAM : CHANNEL_STREAM;
    return (struct channel){type, (uint32_t)own.sin6_port << PORT_BITS | peer.sin6_port};
}

static struct channel identify_pipe(const struct stat *status, const char *link) {
    for (int i = 0; i < SHM_OUTSIDE_PIPES && shm->outside_pipes[i]; i++)
        if (shm->outside_pipes[i] == status->st_ino) return (struct channel){CHANNEL_OUTSIDE, 0};
    return (struct channel){*link == '/' ? CHANNEL_FIFO : CHANNEL_PIPE, (uint32_t)status->st_ino};
}

static struct channel identify(int fd) {
    struct stat status = {0};
    if (raw_syscall(SYS_fstat, fd, &status)) return (struct channel){CHANNEL_DEVICE, 0};
    if (S_ISSOCK(status.st_mode)) return identify_socket(fd);
    /* What has no file behind it has no type, or looks like an empty file. */
    bool has_no_file = !(status.st_mode & S_IFMT) || (S_ISREG(status.st_mode) && !status.st_size);
    if (!S_ISFIFO(status.st_mode) && !has_no_file) return (struct channel){CHANNEL_DEVICE, 0};

    char path[] = FD_FOLDER "0123456789", *digit = path + sizeof path - 1, link[32] = "";
    for (int rest = fd; rest || !*digit; rest /= 10) *--digit = (char)('0' + rest % 10);
    memmove(path + strlen(FD_FOLDER), digit, strlen(digit) + 1);
    raw_syscall(SYS_readlinkat, AT_FDCWD, path, link, sizeof link - 1);

    if (S_ISFIFO(status.st_mode)) return identify_pipe(&status, link);
    if (!strcmp(link, "anon_inode:[eventfd]")) return (struct channel){CHANNEL_EVENT, 0};
    if (!strcmp(link, "anon_inode:[signalfd]")) return (struct channel){CHANNEL_SIGNALS, 0};
    return (struct channel){strcmp(link, "anon_inode:[timerfd]") != 0 ? CHANNEL_DEVICE : CHANNEL_TIMER, 0};
}

struct channel channel_of(int fd) {
    if (fd < 0 || fd >= REMEMBERED_FDS) return identify(fd);
    uint64_t age = (uint64_t)(LOAD(shm->heartbeat) >> AGE_SHIFT) % 0xffffff + 1, known = LOAD(remembered[fd]);
    if (known >> 40 == age) return (struct channel){(uint8_t)(known >> 32), (uint32_t)known};
    struct channel channel = identify(fd);
    /* A socket gets its port when it is first used. */
    if (channel.type < CHANNEL_STREAM || channel.name)
        STORE(remembered[fd], age << 40 | (uint64_t)channel.type << 32 | channel.name);
    return channel;
}

void channel_hang_up(const struct wrapper_frame *caller, int fd) {
    uint64_t known = fd >= 0 && fd < REMEMBERED_FDS ? LOAD(remembered[fd]) : 0;
    struct channel channel = {(uint8_t)(known >> 32), (uint32_t)known};
    if (channel.type >= CHANNEL_PIPE) sync_wake(caller, stamp_for(KEY_HANG_UP, 0));
    /* To poll and select, the end of a TCP stream looks like data. */
    if (channel.type == CHANNEL_STREAM) sync_wake(caller, channel_stamp_left(channel, WRITING));
}

void channel_forget(int fd) {
    if (fd >= 0 && fd < REMEMBERED_FDS && LOAD(remembered[fd])) STORE(remembered[fd], 0);
}

struct channel channel_to(const struct sockaddr *address, socklen_t size) {
    if (!address || !host_can_read(address, offsetof(struct sockaddr_in, sin_addr)))
        return (struct channel){CHANNEL_DEVICE, 0};
    if (size < sizeof(struct sockaddr_in)) return (struct channel){CHANNEL_UNIX, 0};
    if (address->sa_family != AF_INET && address->sa_family != AF_INET6)
        return (struct channel){CHANNEL_UNIX, 0};
    return (struct channel){CHANNEL_STREAM, ((const struct sockaddr_in *)address)->sin_port};
}

static struct channel other_end(struct channel channel) {
    if (channel.type >= CHANNEL_STREAM) channel.name = channel.name << PORT_BITS | channel.name >> PORT_BITS;
    return channel;
}

static uint64_t key_of(struct channel channel) {
    if (channel.type == CHANNEL_DATAGRAM)
        channel = (struct channel){CHANNEL_STREAM, channel.name >> PORT_BITS << PORT_BITS};
    return (uint64_t)channel.type << 32 | channel.name;
}

static struct shm_stamp *stamp_of(struct channel channel, enum key_space space) {
    if (channel.type == CHANNEL_SIGNALS) return space == KEY_DATA ? stamp_for(KEY_SIGNAL, 0) : NULL;
    return channel.type >= CHANNEL_PIPE ? stamp_for(space, key_of(channel)) : NULL;
}

void channel_connected(int fd) {
    channel_forget(fd);
    struct channel peer = other_end(channel_of(fd));
    channel_forget(fd); /* it may still be connecting */
    if (peer.type == CHANNEL_STREAM) STORE(stamp_of(peer, KEY_DATA)->connection, key_of(peer));
}

struct shm_stamp *channel_stamp_left(struct channel channel, enum direction direction) {
    return stamp_of(other_end(channel), direction == WRITING ? KEY_DATA : KEY_ROOM);
}

const struct shm_stamp *channel_stamp_awaited(struct channel channel, enum direction direction) {
    return stamp_of(channel, direction == READING ? KEY_DATA : KEY_ROOM);
}

enum unstamped channel_ender(struct channel channel) {
    switch (channel.type) {
    case CHANNEL_DEVICE: return ENDED_BY_DEVICE;
    case CHANNEL_TIMER: return ENDED_BY_CLOCK;
    case CHANNEL_PIPE:
    case CHANNEL_EVENT:
    case CHANNEL_UNIX: return ENDED_INSIDE;
    case CHANNEL_STREAM:
        return LOAD(stamp_of(channel, KEY_DATA)->connection) == key_of(channel) ? ENDED_INSIDE
                                                                                : ENDED_BY_PEER;
    default: return ENDED_BY_PEER;
    }
}

struct transfer transfer_begin(const struct wrapper_frame *caller, int fd, enum direction direction) {
    struct transfer transfer = {wait_begin(caller, WAIT_QUEUE), {0}, direction};
    if (!transfer.wait.thread) return transfer;
    transfer.channel = channel_of(fd);
    if (transfer.channel.type == CHANNEL_TIMER) transfer.wait.flags = WAIT_HAS_DEADLINE;
    wait_wakes(&transfer.wait, channel_stamp_left(transfer.channel, direction));
    return transfer;
}

void transfer_end(struct transfer *transfer, bool at_end) {
    if (!transfer->wait.thread) return;
    const struct shm_stamp *stamp = channel_stamp_awaited(transfer->channel, transfer->direction);
    if (at_end && stamp) stamp = stamp_newer(stamp, stamp_for(KEY_HANG_UP, 0));
    wait_end(&transfer->wait, stamp, channel_ender(transfer->channel));
}
