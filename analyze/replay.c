#include "analyze/replay.h"

#include "analyze/definitions.h"
#include "analyze/origin.h"
#include "analyze/requests.h"
#include "analyze/rounds.h"
#include "analyze/wakers.h"
#include "formats/trace/reader.h"
#include "formats/trace/schema.h"

#include <string.h>

enum { MAX_POINTS = 16384 };

struct replayer {
    struct profile *profile;
    struct stacks stacks;
    struct definitions definitions;
    struct requests requests;
    struct wakers wakers;
    struct rounds rounds;
    struct timeline timeline;
    struct damage *damage;
    char *trace_id;
    int64_t next_frame, run;
    bool ended, passed_bytes; /* since the last frame */
    bool in_gap;              /* until the trace next tells the time */

    /* Events come in long runs for one point, and for one thread. */
    int64_t last_point_id, last_thread;
    uint32_t last_point;
    bool last_is_ignored;
};

static void finish_trace(struct replayer *replayer) {
    if (replayer->trace_id && !replayer->ended) {
        if (!replayer->damage->unfinished++) replayer->damage->unfinished_at = replayer->timeline.latest_time;
        replayer->passed_bytes = false; /* a last frame that is cut off is what being unfinished means */
    }
    requests_advance(&replayer->requests, &replayer->timeline, INT64_MAX);
    wakers_advance(&replayer->wakers, INT64_MAX);
    timeline_finish(&replayer->timeline);
    stacks_finish(&replayer->stacks);
    definitions_deinit(&replayer->definitions);
    free(replayer->trace_id);
    replayer->trace_id = NULL;
    replayer->next_frame = replayer->run = replayer->last_point_id = replayer->last_point = 0;
    replayer->ended = replayer->in_gap = false;
}

static void begin_gap(struct replayer *replayer, int64_t lost_frames) {
    struct damage *damage = replayer->damage;
    if (damage->gaps < DAMAGE_STRETCHES)
        damage->stretches[damage->gaps].from = replayer->timeline.latest_time;
    damage->gaps++;
    damage->lost_frames += MIN(lost_frames, INT32_MAX);
    replayer->in_gap = replayer->profile->has_gaps = true;
    replayer->passed_bytes = false;
    /* A begin from before the gap must not be paired with the end of a later request with its id. */
    requests_advance(&replayer->requests, &replayer->timeline, INT64_MAX);
    timeline_gap(&replayer->timeline);
}

static void end_gap(struct replayer *replayer, int64_t time) {
    struct damage *damage = replayer->damage;
    if (damage->gaps <= DAMAGE_STRETCHES) damage->stretches[damage->gaps - 1].to = time;
    replayer->in_gap = false;
    const struct profile_origin *origin = &replayer->profile->origin;
    timeline_resume(&replayer->timeline, time, !origin->command || origin->has_experiments);
}

static void count_stray_bytes(struct replayer *replayer) {
    replayer->damage->stray_places += replayer->passed_bytes;
    replayer->passed_bytes = false;
}

static void take_frame(struct replayer *replayer, const struct trace_frame *frame) {
    if (!replayer->trace_id || strcmp(frame->trace, replayer->trace_id) != 0 ||
        frame->number < replayer->next_frame) {
        finish_trace(replayer);
        replayer->trace_id = must_copy(frame->trace);
        replayer->damage->traces++;
        origin_add_trace(replayer->profile, frame->trace);
    }
    if (frame->number > replayer->next_frame) begin_gap(replayer, frame->number - replayer->next_frame);
    count_stray_bytes(replayer);
    replayer->damage->frames++;
    replayer->last_thread = replayer->last_is_ignored = 0;
    replayer->next_frame = frame->number + 1;
    replayer->profile->runs += frame->run != replayer->run;
    replayer->run = frame->run;
    requests_advance(&replayer->requests, &replayer->timeline, frame->watermark);
    wakers_advance(&replayer->wakers, frame->watermark);
    timeline_advance(&replayer->timeline, frame->watermark);
}

static bool is_ignored(struct replayer *replayer, int64_t thread) {
    if (thread != replayer->last_thread)
        replayer->last_is_ignored = definitions_find(&replayer->definitions, TRACE_THREAD, thread);
    replayer->last_thread = thread;
    return replayer->last_is_ignored;
}

static void take_sample(struct replayer *replayer, const struct trace_sample *sample) {
    if (is_ignored(replayer, sample->thread)) return;
    struct profile *profile = replayer->profile;
    uint32_t stack = definitions_stack(&replayer->definitions, sample->stack),
             owner = stacks_owner(&replayer->stacks, stack);
    int64_t weight = MIN(sample->weight_us, INT32_MAX) * (sample->weight_us > 0 ? MICROSECOND : 0);
    profile->samples += sample->stack != 0;
    profile->points.items[CPU_WORK_POINT].marks[MARK_PROGRESS] += (double)sample_work_us(sample);
    profile->stolen_us += (double)MAX(sample->stolen_us, 0);
    timeline_work(&replayer->timeline, sample);
    if (sample->stack && !stack) timeline_unnamed(&replayer->timeline, sample->time);
    timeline_spend(&replayer->timeline, stack, sample->time, weight);
    if (!owner) return;

    struct profile_target *target = &profile->targets.items[owner];
    profile->samples_with_target++;
    profile->samples_with_line += target->kind == TARGET_LINE;
    target->samples++;
    target->spinning_samples += (sample->flags & SAMPLE_SPINNING) != 0;
    profile->spinning_samples += (sample->flags & SAMPLE_SPINNING) != 0;
    wakers_add_sample(&replayer->wakers, sample->thread, (struct waker_sample){sample->time, weight, owner});
    if (profile->points.count == 1)
        rounds_add_sample(&replayer->rounds, &replayer->stacks, sample->thread, stack);
}

static void take_wait(struct replayer *replayer, const struct trace_wait *wait) {
    if ((uint64_t)wait->kind >= WAIT_KINDS || is_ignored(replayer, wait->thread)) return;
    replayer->profile->deadline_waits += (wait->flags & WAIT_HAS_DEADLINE) != 0;
    replayer->profile->outside_peer_waits += (wait->flags & WAIT_FOR_OUTSIDE_PEER) != 0;
    uint32_t kind = definitions_wait_stack(&replayer->definitions, (enum wait_kind)wait->kind);
    timeline_spend(&replayer->timeline, kind, wait->time, wait->duration);
    if (wait->waker)
        vec_push(&replayer->wakers.waits, (struct woken_wait){wait->waker, wait->time - wait->duration,
                                                              wait->time, (enum wait_kind)wait->kind});
    if (!wait_is_outside(wait->kind)) return;

    replayer->profile->outside_waits++;
    replayer->profile->outside_wait_time += (double)wait->duration;
    /* It is its line's time as much as a sample is. */
    uint32_t stack = definitions_stack(&replayer->definitions, wait->stack),
             owner = stacks_owner(&replayer->stacks, stack);
    if (wait->stack && !stack) timeline_unnamed(&replayer->timeline, wait->time);
    timeline_spend(&replayer->timeline, stack, wait->time, wait->duration);
    if (owner)
        wakers_add_sample(&replayer->wakers, wait->thread,
                          (struct waker_sample){wait->time, wait->duration, owner});
}

static void take_request_mark(struct replayer *replayer, const struct trace_visit *visit) {
    struct profile_point *point = &replayer->profile->points.items[replayer->last_point];
    int64_t virtual_time = visit->time - visit->credit;
    point->summed_latency +=
        (double)virtual_time * (double)(visit->mark == MARK_END ? visit->count : -visit->count);
    if (visit->flags & VISIT_MERGED) point->merged_marks += (double)visit->count;
    if (visit->flags & VISIT_HAS_ID)
        vec_push(&replayer->requests.marks,
                 (struct request_mark){visit->id, visit->time, virtual_time, replayer->last_point,
                                       (enum visit_mark)visit->mark});
}

static void take_visit(struct replayer *replayer, const struct trace_visit *visit) {
    if (visit->point != replayer->last_point_id || !replayer->last_point) {
        replayer->last_point_id = visit->point;
        replayer->last_point = definitions_find(&replayer->definitions, TRACE_POINT, visit->point);
    }
    if (!replayer->last_point || (uint64_t)visit->mark >= MARK_KINDS || visit->count <= 0) return;
    replayer->profile->points.items[replayer->last_point].marks[visit->mark] += (double)visit->count;
    timeline_visit(&replayer->timeline, visit, replayer->last_point);
    if (visit->mark != MARK_PROGRESS) take_request_mark(replayer, visit);
}

static void take_run_end(struct profile *profile, const struct trace_run_end *end) {
    if (end->stopped || (!end->exit_status && !end->signal)) return;
    profile->failed_status = end->exit_status;
    profile->failed_signal = end->signal;
}

/* Takes all but events, and returns the target that the record refers to, if any. */
static uint32_t take_plain(struct replayer *replayer, const struct trace_record *record) {
    struct profile *profile = replayer->profile;
    switch (record->type) {
    case TRACE_FRAME: take_frame(replayer, &record->frame); break;
    case TRACE_SETTINGS: origin_add_settings(profile, &record->settings); break;
    case TRACE_MACHINE: origin_add_machine(profile, &record->machine); break;
    case TRACE_MODULE: origin_add_module(profile, &record->module); break;
    case TRACE_CLOCK:
        if (replayer->in_gap) end_gap(replayer, record->clock.time);
        break;
    case TRACE_POINT:
        definitions_add(&replayer->definitions, record);
        timeline_in_flight(&replayer->timeline,
                           definitions_find(&replayer->definitions, TRACE_POINT, record->point.id),
                           record->point.in_flight);
        break;
    case TRACE_RECORDING: profile->stretches += record->recording.on != 0; break;
    case TRACE_RUN_END: take_run_end(profile, &record->run_end); break;
    case TRACE_NOTE:
        profile_remark(&profile->notes, record->note.text);
        profile->hit_max_size |= !strcmp(record->note.code, "max-size");
        break;
    case TRACE_LOSS:
        if ((uint64_t)record->loss.what < LOST_KINDS)
            profile->lost[record->loss.what] += (double)record->loss.count;
        break;
    case TRACE_END: replayer->ended = true; break;
    case TRACE_EXPERIMENT:
        return definitions_find(&replayer->definitions, TRACE_TARGET, record->experiment.target);
    default: definitions_add(&replayer->definitions, record);
    }
    return 0;
}

static void take_delay(struct replayer *replayer, const struct trace_delay *delay) {
    if (delay->cause == CAUSE_UNSEEN_WAIT || delay->cause == CAUSE_SPIN_WAIT)
        replayer->profile->hidden_waits++;
    if (delay->cause == CAUSE_PAUSE_LIMIT) timeline_spoil(&replayer->timeline, delay->time);
}

#define TAKE_EACH(TYPE, name)                                                                                \
    case TRACE_##TYPE:                                                                                       \
        for (size_t i = 0; i < events.count && budget_has_memory(); i++)                                     \
            take_##name(replayer, (const struct trace_##name *)events.items + i);                            \
        break;

static void take_events(struct replayer *replayer, enum trace_type type, struct trace_events events) {
    switch (type) {
        TRACE_EVENT_RECORDS(TAKE_EACH)
    default: break;
    }
}

/* Returns the name of the point or target that the record refers to, or NULL. */
static const char *take(struct replayer *replayer, const struct trace_record *record) {
    const struct profile *profile = replayer->profile;
    if (is_event(record->type)) {
        take_events(replayer, record->type, (struct trace_events){&record->sample, 1});
        return record->type == TRACE_VISIT && replayer->last_point
                   ? profile->points.items[replayer->last_point].name
                   : NULL;
    }
    uint32_t target = take_plain(replayer, record);
    timeline_mark(&replayer->timeline, record, target);
    return target ? profile->targets.items[target].name : NULL;
}

bool replay(FILE *stream, struct profile *profile, struct onlooker onlooker, struct damage *damage,
            struct error *error) {
    *damage = (struct damage){0};
    vec_at(&profile->points, CPU_WORK_POINT)->name = CPU_WORK_NAME;
    struct replayer replayer = {
        .profile = profile, .stacks.profile = profile, .wakers.profile = profile, .damage = damage};
    replayer.definitions = (struct definitions){.profile = profile, .stacks = &replayer.stacks};
    replayer.timeline = (struct timeline){.profile = profile, .stacks = &replayer.stacks};
    struct trace_reader *reader = trace_reader_create(stream);

    struct trace_record record;
    enum trace_read result;
    while ((result = trace_read(reader, &record, error)) != TRACE_READ_END && result != TRACE_READ_FAILED) {
        replayer.passed_bytes |= result == TRACE_READ_GAP;
        if (result == TRACE_READ_GAP) continue;
        const char *name = take(&replayer, &record);
        if (onlooker.see && (onlooker.sees_events || !is_event(record.type)))
            onlooker.see(onlooker.context, &record, name);
        if (is_event(record.type) && !onlooker.sees_events)
            take_events(&replayer, record.type, trace_read_rest(reader));
        if (profile->points.count > MAX_POINTS) break;
    }
    finish_trace(&replayer);
    count_stray_bytes(&replayer);
    trace_reader_destroy(reader);
    profile->is_unfinished |= damage->unfinished > 0;
    if (result == TRACE_READ_RECORD)
        return fail(error, "is past Cork's limits: over %d points in all; pool fewer traces", MAX_POINTS);
    return result == TRACE_READ_END && (budget_spend(0) || budget_refuse(error));
}
