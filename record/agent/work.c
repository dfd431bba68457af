#include "record/agent/work.h"

/* Less than this could not have hidden a switch to another thread and back. */
#define SHORT_WAIT (10 * MICROSECOND)
#define SHORT_STRETCH (100 * MICROSECOND)

void work_seen_on(const struct work_clock *clock, struct shm_cpu *cpu, int64_t now) {
    if (LOAD(cpu->last_seen) == clock->tid) return;
    STORE(cpu->last_seen, clock->tid);
    STORE(cpu->changed_at, most(now, LOAD(cpu->changed_at)));
}

/* Reading CPU time is where the kernel likes to preempt, so the thread may have been away since `now`. */
static void rebase(struct work_clock *clock, int64_t now, int64_t cpu_time) {
    clock->time = now;
    clock->cpu_time = cpu_time;
    clock->paused = clock->waited = 0;
}

void work_start(struct work_clock *clock, int32_t tid) {
    *clock = (struct work_clock){.times_blocked = host_times_blocked(), .tid = tid};
    rebase(clock, host_now(), host_cpu_time());
}

bool work_has_blocked(struct work_clock *clock) {
    int64_t expected = clock->times_blocked + clock->known_blocks;
    clock->times_blocked = host_times_blocked();
    clock->known_blocks = 0;
    return clock->times_blocked > expected;
}

int64_t work_done(struct work_clock *clock, int64_t now) {
    int64_t elapsed = now - clock->time;
    if (elapsed < SHORT_STRETCH && !clock->waited && !clock->waiting)
        return clock->work + elapsed - clock->paused;

    struct shm_cpu *cpu = &shm->cpus[host_cpu()];
    work_seen_on(clock, cpu, now);
    int64_t cpu_time = host_cpu_time(), used = cpu_time - clock->cpu_time;
    int64_t absent = elapsed - used - clock->waited;
    if (!clock->waiting && absent > SHORT_STRETCH / 2) {
        if (work_has_blocked(clock))
            clock->unseen_wait += absent;
        else if (LOAD(cpu->changed_at) < clock->time)
            clock->stolen += absent;
    }
    if (clock->waited && elapsed - used > SHORT_WAIT) clock->known_blocks++;
    clock->work += most(used - clock->paused, 0);
    rebase(clock, now, cpu_time);
    return clock->work;
}

void work_paused(struct work_clock *clock, int64_t duration) {
    clock->paused += duration;
    if (duration < SHORT_STRETCH) return;
    /* Part of a long pause may have been spent off the CPU, so skip over it rather than subtract it. */
    int64_t now = host_now();
    clock->work += least(most(now - clock->time - clock->paused, 0), SHORT_STRETCH);
    rebase(clock, now, host_cpu_time());
}

void work_waited(struct work_clock *clock, int64_t duration) {
    if (duration >= SHORT_WAIT) clock->waited += duration;
}
