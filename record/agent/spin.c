#include "record/agent/spin.h"

#include <string.h>

enum { PAGE_BYTES = 4096, LOOP_BYTES = 32, PAUSE_BYTES = 2 };

/* Returns the address of the `pause` at pc or just before it, or 0. Only pc's own page is known to be there.
 */
static uintptr_t pause_at(uintptr_t pc) {
    static const unsigned char pause[PAUSE_BYTES] = {0xf3, 0x90};
    if (pc % PAGE_BYTES < PAUSE_BYTES || pc % PAGE_BYTES > PAGE_BYTES - PAUSE_BYTES) return 0;
    if (!memcmp((const char *)pc, pause, PAUSE_BYTES)) return pc;
    return memcmp((const char *)pc - PAUSE_BYTES, pause, PAUSE_BYTES) != 0 ? 0 : pc - PAUSE_BYTES;
}

/* The loop round a `pause` ends at a short jump back over it. */
static struct spin_loop loop_around(uintptr_t pause) {
    enum { JUMP_IF = 0x70, JUMP = 0xeb, JUMP_BYTES = 2 };
    for (uintptr_t at = pause + PAUSE_BYTES;
         at < pause + LOOP_BYTES && (at + JUMP_BYTES) / PAGE_BYTES == pause / PAGE_BYTES; at++) {
        const unsigned char *code = (const unsigned char *)at;
        uintptr_t target = at + JUMP_BYTES + (uintptr_t)(signed char)code[1];
        if (((code[0] & 0xf0) == JUMP_IF || code[0] == JUMP) && pause - target < LOOP_BYTES)
            return (struct spin_loop){target, at};
    }
    return (struct spin_loop){pause, pause + PAUSE_BYTES};
}

static uint64_t hash_registers(const ucontext_t *context) {
    uint64_t hash = 0;
    for (int i = REG_R8; i <= REG_RSP; i++) hash = scramble(hash + (uint64_t)context->uc_mcontext.gregs[i]);
    /* A loop may keep all its state in floating point. */
    const struct _libc_fpstate *floats = context->uc_mcontext.fpregs;
    for (size_t i = 0; floats && i < sizeof floats->_xmm / sizeof floats->_xmm[0]; i++)
        hash = scramble(hash + floats->_xmm[i].element[0] + ((uint64_t)floats->_xmm[i].element[1] << 32));
    return hash;
}

static void learn_loop(struct spin_watch *watch, uintptr_t first, uintptr_t last) {
    for (struct spin_loop *loop = watch->loops; loop < watch->loops + SPIN_LOOPS; loop++) {
        if (last < loop->first || first > loop->last) continue;
        if (first < loop->first) loop->first = first;
        if (last > loop->last) loop->last = last;
        return;
    }
    watch->loops[watch->loops_seen++ % SPIN_LOOPS] = (struct spin_loop){first, last};
}

bool spin_check(struct spin_watch *watch, const ucontext_t *context) {
    uintptr_t pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    uintptr_t first = pc < watch->last_pc ? pc : watch->last_pc, last = pc + watch->last_pc - first;
    uint64_t registers = hash_registers(context);
    /* Two different instructions, since the same one twice may be a slow one that periodic work keeps coming
     * to. */
    if (registers == watch->last_registers && first < last && last - first < LOOP_BYTES)
        learn_loop(watch, first, last);
    watch->last_pc = pc;
    watch->last_registers = registers;

    if (pause_at(pc)) {
        struct spin_loop loop = loop_around(pause_at(pc));
        learn_loop(watch, loop.first, loop.last);
    }
    bool spinning = watch->declared;
    for (int i = 0; i < SPIN_LOOPS; i++)
        spinning |= pc >= watch->loops[i].first && pc <= watch->loops[i].last;
    watch->streak = spinning ? watch->streak + 1 : 0;
    return spinning;
}
