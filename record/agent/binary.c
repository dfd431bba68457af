#include "record/agent/binary.h"

#include "record/agent/raw_syscall.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { MOST_SEGMENTS = 32, NOTE_BYTES = 256 };

static size_t padded(size_t size) {
    return (size + 3) / 4 * 4;
}

static bool has_go_note(const char *notes, size_t size) {
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) + sizeof "Go" <= size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        if (!memcmp(note + 1, "Go", sizeof "Go")) return true;
        at += sizeof *note + padded(note->n_namesz) + padded(note->n_descsz);
    }
    return false;
}

bool binary_running_is_go(void) {
    const Elf64_Phdr *segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
    if (!segments || segments->p_type != PT_PHDR) return false;
    const char *base = (const char *)segments - segments->p_vaddr;
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++)
        if (segments[i].p_type == PT_NOTE && has_go_note(base + segments[i].p_vaddr, segments[i].p_memsz))
            return true;
    return false;
}

static enum shm_obstacle obstacle_in_file(long fd) {
    Elf64_Ehdr header = {0};
    raw_syscall(SYS_pread64, fd, &header, sizeof header, 0);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return OBSTACLE_NONE;
    if (header.e_ident[EI_CLASS] == ELFCLASS32) return OBSTACLE_32_BIT;

    enum shm_obstacle obstacle = OBSTACLE_STATIC;
    for (size_t i = 0; i < header.e_phnum && i < MOST_SEGMENTS; i++) {
        Elf64_Phdr segment = {0};
        raw_syscall(SYS_pread64, fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
        if (segment.p_type == PT_INTERP) return OBSTACLE_NONE;
        if (segment.p_type != PT_NOTE) continue;
        alignas(Elf64_Nhdr) char notes[NOTE_BYTES] = "";
        raw_syscall(SYS_pread64, fd, notes, sizeof notes, segment.p_offset);
        if (has_go_note(notes, segment.p_filesz < sizeof notes ? segment.p_filesz : sizeof notes))
            obstacle = OBSTACLE_GO;
    }
    return obstacle;
}

static bool changes_identity(const struct stat *status) {
    return (status->st_mode & S_ISUID && status->st_uid != raw_syscall(SYS_getuid)) ||
           (status->st_mode & S_ISGID && status->st_gid != raw_syscall(SYS_getgid));
}

bool binary_inspect(int folder, const char *path, enum shm_obstacle *obstacle) {
    struct stat status = {0};
    if (raw_syscall(SYS_newfstatat, folder, path, &status, AT_EMPTY_PATH) || !S_ISREG(status.st_mode) ||
        !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        return false;
    long fd = *path ? raw_syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC) : folder;
    *obstacle = changes_identity(&status) ? OBSTACLE_SETUID : obstacle_in_file(fd);
    if (*path && fd >= 0) raw_syscall(SYS_close, fd);
    /* The loader has no interpreter, but is one. */
    if (*obstacle == OBSTACLE_STATIC && (strstr(path, "/ld-linux") || strstr(path, "/ld.so")))
        *obstacle = OBSTACLE_NONE;
    return true;
}
