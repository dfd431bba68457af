#include "analyze/replay.h"

#include "analyze/definitions.h"
#include "analyze/timeline.h"
#include "formats/base/text.h"
#include "formats/json.h"
#include "formats/trace/reader.h"

#include <string.h>

struct replayer {
    struct profile *profile;
    struct definitions definitions;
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
    timeline_finish(&replayer->timeline);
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
    }
    if (frame->number != replayer->next_frame) note_gap(replayer);
    replayer->in_gap = false;
    replayer->next_frame = frame->number + 1;
    timeline_advance(&replayer->timeline, frame->watermark);
}

static void take_settings(struct profile *profile, const struct trace_settings *settings) {
    for (size_t i = 0; i < settings->labels.count; i++)
        intern_text(&profile->labels, settings->labels.items[i]);
    struct profile_origin *origin = &profile->origin;
    origin->has_experiments |= settings->experiments != 0;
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
    origin->has_chosen_targets = settings->targets.count > 0;
}

static void take_sample(struct replayer *replayer, const struct trace_sample *sample) {
    struct profile *profile = replayer->profile;
    uint32_t target = definitions_find(&replayer->definitions, TRACE_STACK, sample->stack).value;
    profile->samples += sample->stack != 0;
    profile->samples_with_target += target != 0;
    profile->samples_with_line += target && profile->targets.items[target].kind == TARGET_LINE;
    profile->points.items[CPU_WORK_POINT].marks[MARK_PROGRESS] += (double)MAX(sample->cpu_us, 0);
    timeline_sample(&replayer->timeline, sample, target);
}

static void take_visit(struct replayer *replayer, const struct trace_visit *visit) {
    if (visit->point != replayer->last_point_id || !replayer->last_point) {
        replayer->last_point_id = visit->point;
        replayer->last_point = definitions_find(&replayer->definitions, TRACE_POINT, visit->point).value;
    }
    if (!replayer->last_point || (uint64_t)visit->mark >= MARK_KINDS || visit->count <= 0) return;
    replayer->profile->points.items[replayer->last_point].marks[visit->mark] += (double)visit->count;
    timeline_visit(&replayer->timeline, visit, replayer->last_point);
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
        return definitions_find(&replayer->definitions, TRACE_TARGET, record->experiment.target).value;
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
        if (record->delay.cause == CAUSE_PAUSE_LIMIT) timeline_spoil(&replayer->timeline, record->delay.time);
        break;
    case TRACE_WAIT: break;
    default: target = take_plain(replayer, record); timeline_mark(&replayer->timeline, record, target);
    }
    return target ? profile->targets.items[target].name : NULL;
}

bool replay(FILE *stream, struct profile *profile, FILE *dump, struct damage *damage, struct error *error) {
    *damage = (struct damage){0};
    vec_at(&profile->points, CPU_WORK_POINT)->name = CPU_WORK_NAME;
    struct replayer replayer = {
        .profile = profile, .definitions.profile = profile, .timeline.profile = profile, .damage = damage};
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
