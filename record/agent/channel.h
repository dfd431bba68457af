/* What is behind a descriptor: who can end a wait on it, and which stamps they leave. */
#ifndef RECORD_AGENT_CHANNEL_H
#define RECORD_AGENT_CHANNEL_H

#include "record/agent/sync.h"

#include <sys/socket.h>

struct channel {
    uint8_t type;
    uint32_t name;
};

enum direction { READING, WRITING };

/* Remembered for a while, since asking the kernel takes a few system calls. */
struct channel channel_of(int fd);

/* Call before closing it, which might wake a thread of the tree. */
void channel_hang_up(const struct wrapper_frame *caller, int fd);

/* Call when a descriptor is closed, replaced or connected. */
void channel_forget(int fd);

/* The channel that leads to an address, for connect, and for sending from a socket that is not connected. */
struct channel channel_to(const struct sockaddr *address, socklen_t size);

/* Notes that both ends of this new connection are in the tree, if the other end ever asks. */
void channel_connected(int fd);

/* The stamp that a transfer leaves for the other end, and the one that it waits on. Either may be NULL. */
struct shm_stamp *channel_stamp_left(struct channel channel, enum direction direction);
const struct shm_stamp *channel_stamp_awaited(struct channel channel, enum direction direction);

enum unstamped channel_ender(struct channel channel);

/* Bracket a call that reads or writes. `at_end` is whether it found the other end closed. */
struct transfer {
    struct wait wait;
    struct channel channel;
    enum direction direction;
};
struct transfer transfer_begin(const struct wrapper_frame *caller, int fd, enum direction direction);
void transfer_end(struct transfer *transfer, bool at_end);

#endif
