#include "record/agent/mappings.h"

#include "record/agent/raw_syscall.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* The loader's own lists are guarded by locks, so this reads /proc/self/maps, and only when it meets an
 * address that it does not know. A process that is never sampled pays nothing. */

enum { MAX_MAPPINGS = 2048, SCAN_COST_LIMIT = 20 /* scans take one part in this many of the time at most */ };

struct mapping {
    uintptr_t start, end;
    shm_address address; /* of `start` */
};

struct mapping_list {
    _Atomic unsigned count;
    struct mapping mappings[MAX_MAPPINGS];
};

/* One is in use while a scan fills the other. */
static struct mapping_list lists[2];
static _Atomic unsigned layout; /* counts scans; the low bit says which */
static atomic_bool scanning;
static _Atomic int64_t next_scan;

static uint32_t list_module(const char *path, uint64_t inode) {
    struct shm_file_identity identity = {.inode = inode};
    struct stat status = {0};
    if (*path == '/' && !raw_syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0))
        identity =
            (struct shm_file_identity){status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                       (uint64_t)(status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec)};

    for (uint32_t i = 0, used = LOAD(shm->modules_used); i < used && i < SHM_MODULES; i++)
        if (LOAD(shm->modules[i].listed) && !memcmp(&shm->modules[i].identity, &identity, sizeof identity))
            return i + 1;

    size_t size = strlen(path) + 1;
    uint32_t index = size <= SHM_PATH_BYTES ? atomic_fetch_add(&shm->modules_used, 1) : SHM_MODULES;
    if (index >= SHM_MODULES) return 0;
    shm->modules[index].identity = identity;
    shm->modules[index].pid = (int32_t)raw_syscall(SYS_getpid);
    memcpy(shm->module_paths[index], path, size);
    STORE(shm->modules[index].listed, true);
    return index + 1;
}

/* Reads a field as a number, and moves to the next field. */
static uint64_t take_field(const char **cursor, unsigned base) {
    uint64_t value = 0;
    const char *at = *cursor;
    for (; *at && *at != ' ' && *at != '-'; at++)
        value = value * base + (unsigned)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    if (*at) at++;
    while (*at == ' ') at++;
    *cursor = at;
    return value;
}

/* A line reads: start-end rwxp offset major:minor inode path */
static void add_line(struct mapping_list *list, const char *line) {
    struct mapping mapping = {0};
    mapping.start = take_field(&line, 16);
    mapping.end = take_field(&line, 16);
    if (strlen(line) < sizeof "rwxp" || line[2] != 'x' || list->count == MAX_MAPPINGS) return;
    line += sizeof "rwxp";
    uint64_t offset = take_field(&line, 16);
    take_field(&line, 16);
    uint64_t inode = take_field(&line, 10);
    uint64_t module = *line == '/' || !strcmp(line, SHM_VDSO_PATH) ? list_module(line, inode) : 0;
    if (module) mapping.address = module << SHM_MODULE_SHIFT | offset;
    list->mappings[list->count++] = mapping;
}

static void read_list(struct mapping_list *list, const char *path) {
    static char text[8192];
    long fd = raw_syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return;
    size_t held = 0;
    for (long got; (got = raw_syscall(SYS_read, fd, text + held, sizeof text - held)) > 0;) {
        char *line = text, *limit = text + held + got;
        for (char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1) {
            *end = '\0';
            add_line(list, line);
        }
        held = (size_t)(limit - line);
        memmove(text, line, held);
    }
    raw_syscall(SYS_close, fd);
}

void mappings_scan(void) {
    int64_t start = host_now();
    if (start < LOAD(next_scan) || atomic_exchange(&scanning, true)) return;
    struct mapping_list *spare = &lists[!(LOAD(layout) & 1)];
    spare->count = 0;
    /* An emulator translates only the first, which is empty once the main thread has ended. */
    read_list(spare, "/proc/self/maps");
    if (!spare->count) read_list(spare, "/proc/thread-self/maps");
    if (spare->count) atomic_fetch_add(&layout, 1);
    STORE(next_scan, start + (host_now() - start) * SCAN_COST_LIMIT);
    STORE(scanning, false);
}

void mappings_scan_now(void) {
    STORE(next_scan, 0);
    mappings_scan();
}

void mappings_forget(void) {
    STORE(lists[LOAD(layout) & 1].count, 0);
    STORE(next_scan, 0);
}

void mappings_after_fork(void) {
    STORE(scanning, false);
}

static bool find(uintptr_t pc, shm_address *address) {
    const struct mapping_list *list = &lists[LOAD(layout) & 1];
    for (unsigned low = 0, high = LOAD(list->count); low < high;) {
        unsigned middle = (low + high) / 2;
        struct mapping mapping = list->mappings[middle];
        if (pc < mapping.start) {
            high = middle;
        } else if (pc >= mapping.end) {
            low = middle + 1;
        } else {
            *address = mapping.address ? mapping.address + (pc - mapping.start) : 0;
            return true;
        }
    }
    return false;
}

bool mappings_locate(uintptr_t pc, shm_address *address) {
    if (find(pc, address)) return true;
    mappings_scan();
    return find(pc, address);
}

unsigned mappings_layout(void) {
    return LOAD(layout);
}

uintptr_t mappings_find_code(const struct shm_file_identity *module, uint64_t offset) {
    const struct mapping_list *list = &lists[LOAD(layout) & 1];
    for (unsigned i = 0, count = LOAD(list->count); i < count; i++) {
        struct mapping mapping = list->mappings[i];
        uint64_t into = offset - shm_address_offset(mapping.address);
        if (mapping.address && into < mapping.end - mapping.start &&
            !memcmp(&shm->modules[shm_address_module(mapping.address) - 1].identity, module, sizeof *module))
            return mapping.start + into;
    }
    return 0;
}
