/* Tells the recorder how large this process's heap is, as its allocator and the kernel have it. */
#ifndef RECORD_AGENT_HEAP_TOTALS_H
#define RECORD_AGENT_HEAP_TOTALS_H

#include "record/agent/thread.h"

/* These are null in the build of the agent that is used without --heap. */
#define HEAP_ONLY __attribute__((weak, visibility("hidden")))
HEAP_ONLY void heap_begin(void);
HEAP_ONLY void heap_snapshot(const char *name);
HEAP_ONLY void heap_end(void);

/* For a thread that has entered the agent, and is not inside the allocator. */
void heap_measure_if_due(struct thread *thread, int64_t now);

#endif
