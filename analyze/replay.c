#include "analyze/replay.h"

#include "analyze/definitions.h"
#include "analyze/requests.h"
#include "analyze/wakers.h"
#include "formats/base/text.h"
#include "formats/json.h"
#include "formats/trace/reader.h"

#include <string.h>

struct replayer {
    struct profile *profile;
    struct stacks stacks;
    struct definitions definitions;
    request_marks requests;
    struct wakers wakers;
    struct timeline timeline;
    struct damage *damage;
    char *trace_id;
    int64_t next_frame;
    bool ended, in_gap;

    /* Visits come in long runs for one point. */
    int64_t last_point_id;
    uint32_t last_point;
};

static void finish_trace(struct replayer *replayer) {
    if (replayer->trace_id && !replayer->ended) replayer->damage->unfinished = true;
    requests_advance(&replayer->requests, &replayer->timeline, INT64_MAX);
    wakers_advance(&replayer->wakers, INT64_MAX);
    timeline_finish(&replayer->timeline);
    stacks_finish(&replayer->stacks);
    definitions_deinit(&replayer->definitions);
    free(replayer->trace_id);
    replayer->trace_id = NULL;
    replayer->next_frame = replayer->last_point_id = replayer->last_point = 0;
    replayer->ended = false;
}

static void note_gap(struct replayer *replayer) {
    if (replayer->in_gap) return;
    replayer->in_gap = true;
    replayer->damage->gaps++;
    timeline_gap(&replayer->timeline);
}

static void take_frame(struct replayer *replayer, const struct trace_frame *frame) {
    if (!replayer->trace_id || strcmp(frame->trace, replayer->trace_id) != 0 ||
        frame->number < replayer->next_frame) {
        finish_trace(replayer);
        replayer->trace_id = must_copy(frame->trace);
        if (intern_find_text(&replayer->profile->trace_ids, frame->trace))
            intern_text(&replayer->profile->notes,
                        "One trace was given twice, so the intervals are too narrow. Give it once.");
        intern_text(&replayer->profile->trace_ids, frame->trace);
    }
    if (frame->number != replayer->next_frame) note_gap(replayer);
    replayer->in_gap = false;
    replayer->next_frame = frame->number + 1;
    requests_advance(&replayer->requests, &replayer->timeline, frame->watermark);
    wakers_advance(&replayer->wakers, frame->watermark);
    timeline_advance(&replayer->timeline, frame->watermark);
}

static void take_settings(struct profile *profile, const struct trace_settings *settings) {
    for (size_t i = 0; i < settings->labels.count; i++)
        intern_text(&profile->labels, settings->labels.items[i]);
    struct profile_origin *origin = &profile->origin;
    origin->has_experiments |= settings->experiments != 0;
    const char *program = settings->command.count ? path_base_name(settings->command.items[0]) : "";
    if (!origin->command) origin->program = profile_text(profile, program);
    if (origin->program != profile_text(profile, program))
        intern_text(
            &profile->notes,
            "These traces are of different commands, so rates and shares are diluted. Analyse them apart.");
    if (origin->command) return;

    byte_vec command = {0};
    for (size_t i = 0; i < settings->command.count; i++) {
        AUTO_FREE char *word = text_shell_quoted(settings->command.items[i]);
        if (i) bytes_append(&command, " ", 1);
        bytes_append(&command, word, strlen(word));
    }
    bytes_append(&command, "", 1);
    origin->command = command.items;
    origin->sampler = must_copy(settings->sampler);
    for (int kind = 0; kind < TARGET_KINDS; kind++)
        origin->tries_kind[kind] = !*settings->kinds || strstr(settings->kinds, target_kind_names[kind]);
    origin->warmup = settings->warmup;
    origin->max_slowdown_pct = settings->max_slowdown_pct;
    origin->has_chosen_targets = settings->targets.count > 0;
}

static bool is_ignored(const struct replayer *replayer, int64_t thread) {
    return definitions_find(&replayer->definitions, TRACE_THREAD, thread);
}

static void take_sample(struct replayer *replayer, const struct trace_sample *sample) {
    if (is_ignored(replayer, sample->thread)) return;
    struct profile *profile = replayer->profile;
    uint32_t stack = definitions_find(&replayer->definitions, TRACE_STACK, sample->stack),
             owner = stacks_owner(&replayer->stacks, stack);
    int64_t weight = MIN(sample->weight_us, INT32_MAX) * (sample->weight_us > 0 ? MICROSECOND : 0);
    profile->samples += sample->stack != 0;
    profile->points.items[CPU_WORK_POINT].marks[MARK_PROGRESS] += (double)sample_work_us(sample);
    timeline_work(&replayer->timeline, sample);
    timeline_spend(&replayer->timeline, stack, sample->time, weight);
    if (!owner) return;

    struct profile_target *target = &profile->targets.items[owner];
    profile->samples_with_target++;
    profile->samples_with_line += target->kind == TARGET_LINE;
    target->samples++;
    target->spinning_samples += (sample->flags & SAMPLE_SPINNING) != 0;
    vec_push(&replayer->wakers.samples, (struct waker_sample){sample->thread, sample->time, weight, owner});
}

static void take_wait(struct replayer *replayer, const struct trace_wait *wait) {
    if ((uint64_t)wait->kind >= WAIT_KINDS || is_ignored(replayer, wait->thread)) return;
    replayer->profile->deadline_waits += (wait->flags & WAIT_HAS_DEADLINE) != 0;
    replayer->profile->outside_peer_waits += (wait->flags & WAIT_FOR_OUTSIDE_PEER) != 0;
    uint32_t kind = definitions_wait_stack(&replayer->definitions, (enum wait_kind)wait->kind);
    timeline_spend(&replayer->timeline, kind, wait->time, wait->duration);
    if (wait->waker)
        vec_push(&replayer->wakers.waits,
                 (struct woken_wait){wait->waker, wait->time - wait->duration, wait->time,
                                     stacks_owner(&replayer->stacks, kind)});
    if (!wait_is_outside(wait->kind)) return;

    /* It is its line's time as much as a sample is. */
    uint32_t stack = definitions_find(&replayer->definitions, TRACE_STACK, wait->stack),
             owner = stacks_owner(&replayer->stacks, stack);
    timeline_spend(&replayer->timeline, stack, wait->time, wait->duration);
    if (owner)
        vec_push(&replayer->wakers.samples,
                 (struct waker_sample){wait->thread, wait->time, wait->duration, owner});
}

static void take_request_mark(struct replayer *replayer, const struct trace_visit *visit) {
    struct profile_point *point = &replayer->profile->points.items[replayer->last_point];
    int64_t virtual_time = visit->time - visit->credit;
    point->summed_latency +=
        (double)virtual_time * (double)(visit->mark == MARK_END ? visit->count : -visit->count);
    if (visit->flags & VISIT_MERGED) point->merged_marks += (double)visit->count;
    if (visit->flags & VISIT_HAS_ID)
        vec_push(&replayer->requests,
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
    case TRACE_SETTINGS: take_settings(profile, &record->settings); break;
    case TRACE_MACHINE:
        if (profile->origin.host) break;
        profile->origin.host = must_copy(record->machine.host);
        profile->origin.cpus = record->machine.cpus;
        break;
    case TRACE_RUN: profile->runs++; break;
    case TRACE_RUN_END: take_run_end(profile, &record->run_end); break;
    case TRACE_NOTE: intern_text(&profile->notes, record->note.text); break;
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

/* Returns the name of the point or target that the record refers to, or NULL. */
static const char *take(struct replayer *replayer, const struct trace_record *record) {
    struct profile *profile = replayer->profile;
    uint32_t target = 0;
    switch (record->type) {
    case TRACE_SAMPLE: take_sample(replayer, &record->sample); break;
    case TRACE_VISIT:
        take_visit(replayer, &record->visit);
        return replayer->last_point ? profile->points.items[replayer->last_point].name : NULL;
    case TRACE_DELAY:
        profile->hidden_waits +=
            record->delay.cause == CAUSE_UNSEEN_WAIT || record->delay.cause == CAUSE_SPIN_WAIT;
        if (record->delay.cause == CAUSE_PAUSE_LIMIT) timeline_spoil(&replayer->timeline, record->delay.time);
        break;
    case TRACE_WAIT: take_wait(replayer, &record->wait); break;
    default: target = take_plain(replayer, record); timeline_mark(&replayer->timeline, record, target);
    }
    return target ? profile->targets.items[target].name : NULL;
}

bool replay(FILE *stream, struct profile *profile, FILE *dump, struct damage *damage, struct error *error) {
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
        if (result == TRACE_READ_GAP) {
            note_gap(&replayer);
            continue;
        }
        const char *name = take(&replayer, &record);
        if (dump) json_write_record(dump, &record, name);
    }
    /* A last frame that is cut off is what being unfinished means. */
    if (replayer.in_gap && !replayer.ended) damage->gaps--;
    finish_trace(&replayer);
    trace_reader_destroy(reader);
    return result == TRACE_READ_END;
}
