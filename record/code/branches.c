#include "record/code/branches.h"

#include <string.h>

enum { JUMP_IF = 0x70, JUMP = 0xeb, JUMP_BYTES = 2, SHORT_REACH = 128, CALL = 0xe8, CALL_BYTES = 5 };

/* NULL unless `size` bytes of code are there. */
static const unsigned char *code_at(struct module *module, uint64_t address, size_t size) {
    size_t file_size = 0;
    uint64_t offset;
    const char *file = elf_rawfile(module_elf(module), &file_size);
    bool is_there = file && module_offset_of(module, address, &offset) && offset + size <= file_size;
    return is_there ? (const unsigned char *)file + offset : NULL;
}

bool branches_loop_to(struct module *module, uint64_t start, uint64_t limit) {
    for (uint64_t end = start + JUMP_BYTES; end <= MIN(limit, start + SHORT_REACH); end++) {
        const unsigned char *code = code_at(module, end - JUMP_BYTES, JUMP_BYTES);
        if (code && ((code[0] & 0xf0) == JUMP_IF || code[0] == JUMP) &&
            end + (uint64_t)(signed char)code[1] == start)
            return true;
    }
    return false;
}

struct call branches_first_call(struct module *module, uint64_t start, uint64_t limit) {
    for (uint64_t at = start; at + CALL_BYTES <= limit; at++) {
        const unsigned char *code = code_at(module, at, CALL_BYTES);
        int32_t distance;
        if (!code || code[0] != CALL) continue;
        memcpy(&distance, code + 1, sizeof distance);
        if (code_at(module, at + CALL_BYTES + (uint64_t)distance, 1))
            return (struct call){at, at + CALL_BYTES + (uint64_t)distance};
    }
    return (struct call){0};
}
