#include "record/experimenter.h"

/* Time for the first samples to come in, so that there is something to choose from. */
#define FIRST_LOOK (30 * MILLISECOND)
/* Short slices go in fours (plain, fast, fast, plain, or the reverse), which cancels steady drift. Longer
 * ones go in pairs, so that a run still holds enough experiments. */
#define SHORT_SLICE (120 * MILLISECOND)
/* If the recorder was away this long, the whole job was probably stopped. */
#define ABSENCE SECOND

enum { WANT_UNKNOWN, WANT_YES, WANT_NO };

void experimenter_init(struct experimenter *experimenter, struct shm *shm, struct journal *journal,
                       const struct options *options) {
    *experimenter = (struct experimenter){.shm = shm,
                                          .journal = journal,
                                          .options = options,
                                          .targets = {.catalog = journal->catalog},
                                          .planner = {options->speedups.items,
                                                      options->speedups.count,
                                                      (uint64_t)options->seed,
                                                      options->targets.count > 0,
                                                      {0}},
                                          .patterns_seen = must_alloc(options->targets.count)};
}

void experimenter_deinit(struct experimenter *experimenter) {
    targets_deinit(&experimenter->targets);
    planner_deinit(&experimenter->planner);
    pace_deinit(&experimenter->pace);
    vec_deinit(&experimenter->wanted);
    free(experimenter->patterns_seen);
}

static bool is_wanted(struct experimenter *experimenter, uint32_t target) {
    const text_vec *patterns = &experimenter->options->targets;
    uint8_t *wanted = vec_at(&experimenter->wanted, target);
    if (*wanted == WANT_UNKNOWN) {
        *wanted = patterns->count ? WANT_NO : WANT_YES;
        for (size_t i = 0; i < patterns->count; i++) {
            if (!target_pattern_matches(patterns->items[i], targets_name(&experimenter->targets, target)))
                continue;
            experimenter->patterns_seen[i] = true;
            *wanted = WANT_YES;
        }
    }
    return *wanted == WANT_YES;
}

void experimenter_sample(struct experimenter *experimenter, const struct trace_sample *sample) {
    uint32_t target = targets_owner(&experimenter->targets, (uint32_t)sample->stack);
    if (target && is_wanted(experimenter, target))
        planner_saw(&experimenter->planner, target, sample->weight_us * MICROSECOND);

    struct running_experiment *running = &experimenter->running;
    if (running->id && !running->lead)
        throughput_add(&running->throughput, running->window, sample->time, sample->credit, sample->cpu_us);
}

void experimenter_visit(struct experimenter *experimenter, const struct trace_visit *visit) {
    pace_visit(&experimenter->pace, visit);
    struct running_experiment *running = &experimenter->running;
    if (!running->id || visit->point != running->lead) return;
    if (visit->mark == MARK_PROGRESS)
        throughput_add(&running->throughput, running->window, visit->time, visit->credit, visit->count);
    else
        latency_add(&running->latency, running->window, visit);
}

/* New code turns up all the time, and may belong to the target. */
static void mark_new_locations(struct experimenter *experimenter) {
    struct running_experiment *running = &experimenter->running;
    uint32_t known = MIN(interned_count(&experimenter->targets.catalog->locations), SHM_LOCATIONS - 1);
    while (running->marked_locations < known) {
        uint32_t location = ++running->marked_locations;
        bool covered = targets_cover(&experimenter->targets, running->choice.target, location);
        atomic_store_explicit(&experimenter->shm->in_target[location], covered, memory_order_relaxed);
    }
}

/* Returns the top credit, up to which all debt is now forgiven. */
static int64_t set_speedup(struct shm *shm, int speedup_pct, int64_t now) {
    shm->plan.speedup_pct = (uint32_t)speedup_pct;
    shm->plan.slice_start = now;
    int64_t credit = bounded(shm->top_credit);
    shm->plan.slice_credit = credit;
    return credit;
}

static void begin_slice(struct experimenter *experimenter) {
    struct running_experiment *running = &experimenter->running;
    int64_t now = shm_now(&experimenter->shm->clock);
    int index = running->slices_begun++;
    running->sped_up = running->choice.begins_sped_up != (index == 1 || index == 2);
    running->window.from = now + running->lengths.settle;
    running->window.to = running->window.from + running->lengths.measure;
    running->in_flight = running->lead ? (double)experimenter->pace.points.items[running->lead].in_flight : 0;
    running->throughput = (struct throughput_meter){0};
    running->latency = (struct latency_meter){0};

    int speedup_pct = running->sped_up ? running->choice.speedup_pct : 0;
    int64_t credit = set_speedup(experimenter->shm, speedup_pct, now);
    JOURNAL(experimenter->journal, SLICE, slice, running->id, now, credit, speedup_pct, running->window.from,
            running->window.to);
}

static void begin_experiment(struct experimenter *experimenter, int64_t now) {
    struct choice choice;
    if (!planner_choose(&experimenter->planner, experimenter->elapsed, &choice)) return;
    struct running_experiment *running = &experimenter->running;
    *running = (struct running_experiment){
        .id = ++experimenter->begun, .choice = choice, .lead = pace_lead(&experimenter->pace, now)};
    running->lengths = pace_slice_lengths(&experimenter->pace, running->lead, now);
    running->slices = running->lengths.settle + running->lengths.measure <= SHORT_SLICE ? 4 : 2;

    struct target target = experimenter->targets.all.items[choice.target];
    mark_new_locations(experimenter);
    experimenter->shm->plan.match = target.kind == TARGET_LINE ? SHM_MATCH_OWNER : SHM_MATCH_ANY;
    experimenter->shm->plan.experiment = (uint32_t)running->id;
    JOURNAL(experimenter->journal, TARGET, target, targets_name(&experimenter->targets, choice.target),
            choice.target, target.kind);
    JOURNAL(experimenter->journal, EXPERIMENT, experiment, running->id, now, choice.target,
            choice.speedup_pct, running->slices);
    begin_slice(experimenter);
}

static void end_experiment(struct experimenter *experimenter, enum experiment_outcome outcome, int64_t now) {
    struct running_experiment *running = &experimenter->running;
    int64_t credit = set_speedup(experimenter->shm, 0, now);
    experimenter->shm->plan.experiment = 0;
    JOURNAL(experimenter->journal, EXPERIMENT_END, experiment_end, running->id, now, credit, outcome);
    running->id = 0;
    if (outcome != OUTCOME_COMPLETE) return;

    experimenter->completed++;
    struct effect effect;
    if (comparison_effect(&running->comparison, running->choice.speedup_pct, &effect))
        planner_learn(&experimenter->planner, running->choice.target, effect);
}

static void end_slice(struct experimenter *experimenter, int64_t now) {
    struct running_experiment *running = &experimenter->running;
    bool by_latency = running->latency.marks_in_slice > running->throughput.in_slice;
    comparison_add(&running->comparison, running->sped_up,
                   by_latency ? latency_read(&running->latency, running->in_flight)
                              : throughput_read(&running->throughput));
    if (running->slices_begun < running->slices)
        begin_slice(experimenter);
    else
        end_experiment(experimenter, OUTCOME_COMPLETE, now);
}

void experimenter_begin_run(struct experimenter *experimenter, int64_t now) {
    pace_new_run(&experimenter->pace);
    experimenter->last_step = now;
    experimenter->not_before = now + MAX(experimenter->options->warmup, experimenter->begun ? 0 : FIRST_LOOK);
    if (!experimenter->options->experiments) experimenter->not_before = INT64_MAX;
}

void experimenter_end_run(struct experimenter *experimenter, int64_t now) {
    if (experimenter->running.id) end_experiment(experimenter, OUTCOME_CUT_SHORT, now);
    experimenter->not_before = INT64_MAX;
}

int64_t experimenter_step(struct experimenter *experimenter, int64_t now) {
    struct running_experiment *running = &experimenter->running;
    if (running->id && now - experimenter->last_step > ABSENCE)
        end_experiment(experimenter, OUTCOME_DISTURBED, now);
    experimenter->elapsed += now - experimenter->last_step;
    experimenter->last_step = now;

    if (running->id) {
        mark_new_locations(experimenter);
        bool closed = running->throughput.edges.closing.count || running->latency.edges.closing.count;
        if (closed || now >= running->window.to + running->lengths.tail) end_slice(experimenter, now);
    }
    if (!running->id && now >= experimenter->not_before) begin_experiment(experimenter, now);
    return running->id ? MAX(now, running->window.to) + MILLISECOND + running->lengths.tail / 50 : INT64_MAX;
}
