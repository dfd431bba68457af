#include "record/agent/spin.h"

#include <string.h>

enum { LOOP_BYTES = 32 };

/* Only pc's own page is known to be there. */
static bool is_on_page_of(uintptr_t pc, uintptr_t address, size_t size) {
    return address / SMALLEST_PAGE_BYTES == pc / SMALLEST_PAGE_BYTES &&
           (address + size - 1) / SMALLEST_PAGE_BYTES == pc / SMALLEST_PAGE_BYTES;
}

/* Returns the address of the hint at pc or just before it, or 0. */
static uintptr_t hint_near(uintptr_t pc) {
    for (uintptr_t at = pc - SPIN_HINT_BYTES; at <= pc; at += SPIN_HINT_BYTES)
        if (is_on_page_of(pc, at, SPIN_HINT_BYTES) && is_spin_hint((const unsigned char *)at)) return at;
    return 0;
}

/* The loop round a hint ends at a short jump back over it. */
static struct spin_loop loop_around(uintptr_t hint) {
    for (uintptr_t at = hint + SPIN_HINT_BYTES; at < hint + LOOP_BYTES && is_on_page_of(hint, at, JUMP_BYTES);
         at += INSTRUCTION_ALIGNMENT) {
        uintptr_t start = jump_destination((const unsigned char *)at, at);
        if (hint - start < LOOP_BYTES) return (struct spin_loop){start, at};
    }
    return (struct spin_loop){hint, hint + SPIN_HINT_BYTES};
}

static uint64_t hash_low_words(uint64_t hash, struct saved_registers saved) {
    for (size_t i = 0; i < saved.count; i++) {
        uint64_t word;
        memcpy(&word, (const char *)saved.first + i * saved.bytes_each, sizeof word);
        hash = scramble(hash + word);
    }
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
    uintptr_t pc = registers_of_context(context).pc;
    uintptr_t first = pc < watch->last_pc ? pc : watch->last_pc, last = pc + watch->last_pc - first;
    /* A loop may keep all its state in floating point. */
    uint64_t registers =
        hash_low_words(hash_low_words(0, general_registers(context)), floating_registers(context));
    /* Two different instructions, since the same one twice may be a slow one that periodic work keeps coming
     * to. */
    if (registers == watch->last_registers && first < last && last - first < LOOP_BYTES)
        learn_loop(watch, first, last);
    watch->last_pc = pc;
    watch->last_registers = registers;

    uintptr_t hint = hint_near(pc);
    if (hint) {
        struct spin_loop loop = loop_around(hint);
        learn_loop(watch, loop.first, loop.last);
    }
    bool spinning = watch->declared;
    for (int i = 0; i < SPIN_LOOPS; i++)
        spinning |= pc >= watch->loops[i].first && pc <= watch->loops[i].last;
    watch->streak = spinning ? watch->streak + 1 : 0;
    return spinning;
}
