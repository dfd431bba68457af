/* The constants that pass unchanged from the agent to the trace. They are part of the format: add to the end
 * of an enum only. */
#ifndef FORMATS_TRACE_VOCABULARY_H
#define FORMATS_TRACE_VOCABULARY_H

#include <stdbool.h>
#include <stdint.h>

enum trace_lost {
    LOST_SAMPLES,
    LOST_DELAYS,
    LOST_WAITS,
    LOST_VISIT_TIMES,
    LOST_VISITS,
    LOST_THREADS,
    LOST_SCOPES,
    LOST_INSTANTS,
    LOST_ALLOCATIONS,
    LOST_KINDS
};

enum sample_flag {
    SAMPLE_IN_KERNEL = 1,
    SAMPLE_STACK_CUT = 2,
    SAMPLE_SPINNING = 4,
    SAMPLE_WAITING = 8,
    SAMPLE_COLLECTING = 16
};

enum visit_mark { MARK_PROGRESS, MARK_BEGIN, MARK_END, MARK_KINDS };

enum visit_flag { VISIT_HAS_ID = 1, VISIT_MERGED = 2, VISIT_POLLED = 4 };

enum delay_action { DELAY_EARNED, DELAY_PAID, DELAY_FORGIVEN, DELAY_PROMISED, DELAY_ACTIONS };

enum delay_cause {
    CAUSE_SAMPLE,
    CAUSE_SEGMENT,
    CAUSE_MARK,
    CAUSE_WAKE,
    CAUSE_WAIT,
    CAUSE_OUTSIDE,
    CAUSE_STAMP,
    CAUSE_CPU,
    CAUSE_UNSEEN_WAIT,
    CAUSE_SPIN_WAIT,
    CAUSE_OLD_SLICE,
    CAUSE_PAUSE_LIMIT,
    CAUSE_OVERHEAD,
    CAUSE_KINDS
};

enum wait_kind { WAIT_SLEEP, WAIT_IO, WAIT_LOCK, WAIT_CONDITION, WAIT_QUEUE, WAIT_GC, WAIT_GVL, WAIT_KINDS };

enum wait_flag { WAIT_STACK_CUT = SAMPLE_STACK_CUT, WAIT_HAS_DEADLINE = 4, WAIT_FOR_OUTSIDE_PEER = 8 };

enum allocation_flag { ALLOCATION_AT_EXIT = 1, ALLOCATION_STACK_CUT = SAMPLE_STACK_CUT };

enum { DEEPEST_SCOPE = 256 };

/* The clock or the outside world ends these. */
static inline bool wait_is_outside(int64_t kind) {
    return kind == WAIT_SLEEP || kind == WAIT_IO;
}

/* Such a wait cannot be made shorter by itself. */
static inline bool wait_is_for_thread(int64_t kind) {
    return !wait_is_outside(kind) && kind != WAIT_GC;
}

#endif
