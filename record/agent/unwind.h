/* Walks a stack with the tables that cork-record compiled, and tells whether it is in the target. */
#ifndef RECORD_AGENT_UNWIND_H
#define RECORD_AGENT_UNWIND_H

#include "record/agent/host.h"

#include <ucontext.h>

struct registers {
    uintptr_t pc, sp, fp;
};

/* Where a thread's own stack is. A stack anywhere else (a coroutine's) is probed before it is read. */
struct stack_range {
    uintptr_t low, high;
};

/* A wrapper's frame, which leads to its caller's registers. */
struct wrapper_frame {
    uintptr_t caller_fp, return_address;
};
#define CALLER ((const struct wrapper_frame *)__builtin_frame_address(0))

static inline struct registers registers_of_caller(const struct wrapper_frame *frame) {
    return (struct registers){frame->return_address - 1, (uintptr_t)(frame + 1), frame->caller_fp};
}

static inline struct registers registers_of_context(const ucontext_t *context) {
    const greg_t *saved = context->uc_mcontext.gregs;
    return (struct registers){(uintptr_t)saved[REG_RIP], (uintptr_t)saved[REG_RSP],
                              (uintptr_t)saved[REG_RBP]};
}

/* Fills in the event's stack, size and SAMPLE_STACK_CUT flag. Returns whether the stack is in the target. */
bool unwind(struct registers at, struct stack_range own, struct shm_stack_event *event);

/* Whether the stack was cut for want of a table, which cork-record compiles once it has seen the stack. */
bool unwind_awaits_table(const struct shm_stack_event *event);

#endif
