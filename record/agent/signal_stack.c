#include "record/agent/signal_stack.h"

#include "record/agent/raw_syscall.h"

static _Thread_local stack_t offered;

static stack_t current(void) {
    stack_t stack = {0};
    raw_syscall(SYS_sigaltstack, 0, &stack);
    return stack;
}

void signal_stack_offer(stack_t stack) {
    signal_stack_remove(); /* a forked child still has its parent's */
    offered = stack;
    signal_stack_refill();
}

void signal_stack_remove(void) {
    if (offered.ss_sp && current().ss_sp == offered.ss_sp)
        raw_syscall(SYS_sigaltstack, &((stack_t){.ss_flags = SS_DISABLE}), 0);
    offered.ss_sp = 0;
}

void signal_stack_refill(void) {
    if (offered.ss_sp && current().ss_flags & SS_DISABLE) raw_syscall(SYS_sigaltstack, &offered, 0);
}

void signal_stack_hide(stack_t *reported) {
    if (offered.ss_sp && reported->ss_sp == offered.ss_sp) *reported = (stack_t){.ss_flags = SS_DISABLE};
}
