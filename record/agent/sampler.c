#include "record/agent/sampler.h"

#include "record/agent/raw_syscall.h"
#include "record/agent/sync.h"

#include <errno.h>

/* With less work than this between meetings, timing each one would change the program too much. */
#define HURRIED_SEGMENT (2 * MICROSECOND)

/* A recorder that is silent may only be stopped or slow, so end its experiment, and stand down only if it
 * died. */
static void watch_recorder(int64_t now) {
    if (now - LOAD(shm->heartbeat) < SHM_HEARTBEAT_TIMEOUT) return;
    STORE(shm->plan.speedup_pct, 0);
    if (raw_syscall(SYS_kill, shm->recorder_pid, 0) == -ESRCH) STORE(shm->closed, true);
}

/* Returns the time afterwards. */
static int64_t take_sample(struct thread *thread, const ucontext_t *context, int64_t weight, bool in_kernel,
                           int64_t now) {
    struct shm_stack_event *sample = &thread->scratch;
    struct registers at = registers_of_context(context);
    sample->event = (struct shm_event){.flags = in_kernel ? SAMPLE_IN_KERNEL : 0};
    sample->sample.weight = weight;
    /* After a system call, which leaves its return address in rcx, step back into that instruction. */
    if (in_kernel && (uintptr_t)context->uc_mcontext.gregs[REG_RCX] == at.pc) at.pc--;
    bool in_target = unwind(at, thread->stack, sample);

    /* Inside a wait, whether the debt is owed at all is known only when the call returns. */
    bool waiting = thread->account.clock.waiting;
    if (!waiting) sync_forgive_unseen(thread, now);
    segment_sample(&thread->segments, &thread->account, weight, in_target, now);
    if (!waiting) {
        if (LOAD(shm->plan.speedup_pct)) credit_catch_up(&thread->account, now);
        if (credit_in_debt(&thread->account)) now = credit_pay(&thread->account, CAUSE_SAMPLE, host_now());
    }
    thread_send_sample(thread, sample, now);

    thread->hurried = thread->meetings * HURRIED_SEGMENT > sample->sample.cpu;
    thread->meetings = 0;
    /* Threads mostly get their names early. */
    thread->samples++;
    if (!(thread->samples & (thread->samples - 1)) || thread->samples % 1024 == 0) thread_report_name(thread);
    return now;
}

void sampler_handle(const siginfo_t *signal, const ucontext_t *context) {
    struct thread *thread = this_thread;
    if (!thread) return;
    int64_t start = host_now(), now = start;
    watch_recorder(now);
    if (LOAD(shm->closed)) {
        if (!thread->busy) timers_stop(&thread->timers);
        return;
    }
    bool in_kernel;
    int64_t weight = timers_weigh(&thread->timers, signal, now, &in_kernel);
    /* A signal that lands in the agent stands for the agent's time, which is not the program's. */
    if (weight && thread_enter()) {
        now = take_sample(thread, context, weight, in_kernel, now);
        thread_leave(thread);
    }
    timers_rearm(&thread->timers, signal, now > start, now);
}
