#include "record/scout.h"

enum { WANT_UNKNOWN, WANT_YES, WANT_NO };

void scout_init(struct scout *scout, const struct options *options, const struct catalog *catalog,
                struct planner *planner) {
    *scout = (struct scout){.options = options,
                            .planner = planner,
                            .targets = {.catalog = catalog},
                            .patterns_seen = must_alloc(options->targets.count)};
}

static bool is_wanted(struct scout *scout, uint32_t id) {
    const text_vec *patterns = &scout->options->targets;
    struct target target = scout->targets.all.items[id];
    if (!patterns->count) return target.in_scope && scout->options->tries_kind[target.kind];

    uint8_t *wanted = vec_at(&scout->wanted, id);
    if (*wanted != WANT_UNKNOWN) return *wanted == WANT_YES;
    *wanted = WANT_NO;
    for (size_t i = 0; i < patterns->count; i++) {
        if (!target_pattern_matches(patterns->items[i], targets_name(&scout->targets, id))) continue;
        scout->patterns_seen[i] = true;
        *wanted = WANT_YES;
    }
    return *wanted == WANT_YES;
}

static void offer(struct scout *scout, uint32_t target, int64_t time) {
    planner_saw(scout->planner, target, scout->targets.all.items[target].kind, time);
}

/* Returns the stack's owner. */
static uint32_t offer_stack(struct scout *scout, int64_t stack, int64_t time) {
    uint32_t owner = targets_owner(&scout->targets, (uint32_t)stack);
    bool is_line = owner && scout->targets.all.items[owner].kind == TARGET_LINE && is_wanted(scout, owner);
    if (is_line) offer(scout, owner, time);

    uint32_t callee = 0;
    targets_find_functions(&scout->targets, (uint32_t)stack);
    vec_each (function, &scout->targets.on_stack) {
        if (!is_wanted(scout, function->target)) continue;
        offer(scout, function->target, time);
        if (callee) planner_saw_call(scout->planner, callee, function->target, time);
        if (is_line && !callee) planner_saw_inside(scout->planner, owner, function->target, false, time);
        if (is_line && function->is_outermost)
            planner_saw_inside(scout->planner, owner, function->target, true, time);
        callee = function->target;
    }
    return owner;
}

struct scouted_thread *scout_thread(struct scout *scout, int64_t id) {
    enum { REMEMBERED_THREADS = 1 << 14 };
    struct scouted_thread *thread = vec_at(&scout->threads, (size_t)id % REMEMBERED_THREADS);
    if (thread->id != id) *thread = (struct scouted_thread){.id = id};
    return thread;
}

void scout_sample(struct scout *scout, const struct trace_sample *sample) {
    struct scouted_thread *thread = scout_thread(scout, sample->thread);
    bool spinning = sample->flags & SAMPLE_SPINNING;
    if (spinning) thread->met_at = sample->time;
    if (sample->flags & SAMPLE_COLLECTING) {
        scout_time(scout, targets_wait(&scout->targets, WAIT_GC), sample->weight_us * MICROSECOND);
        return;
    }
    /* A spin-wait is tried only when the user names it, and can then be seen to gain nothing. */
    if (sample->stack && (!spinning || scout->options->targets.count))
        thread->last_owner = offer_stack(scout, sample->stack, sample->weight_us * MICROSECOND);
}

void scout_wait(struct scout *scout, const struct trace_wait *wait) {
    if ((uint64_t)wait->kind >= WAIT_KINDS) return;
    uint32_t target = targets_wait(&scout->targets, (enum wait_kind)wait->kind);
    bool wanted = is_wanted(scout, target);
    if (wait_is_outside(wait->kind)) {
        offer_stack(scout, wait->stack, wait->duration);
        if (wanted) offer(scout, target, wait->duration);
        return;
    }
    scout_thread(scout, wait->thread)->met_at = wait->time;
    if (!wait->waker) return;
    struct scouted_thread *waker = scout_thread(scout, wait->waker);
    waker->met_at = wait->time;
    /* A wait for another thread gets shorter only by that thread's lines, so naming it tries those. */
    if (wanted && scout->options->targets.count && waker->last_owner)
        offer(scout, waker->last_owner, wait->duration);
}

void scout_time(struct scout *scout, uint32_t target, int64_t duration) {
    if (is_wanted(scout, target)) offer(scout, target, duration);
}
