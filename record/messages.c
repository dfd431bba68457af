#include "record/messages.h"

#include "formats/base/text.h"

#include <inttypes.h>
#include <string.h>

static double seconds(int64_t time) {
    return (double)time / SECOND;
}

char *messages_status(const struct session *session, int64_t now) {
    const struct experimenter *experimenter = &session->experimenter;
    AUTO_FREE char *counts = must_format(" cork %.0f s · %" PRId64 " visit%s · %" PRId64 " experiment%s ",
                                         seconds(now), session->drain.visits, plural(session->drain.visits),
                                         experimenter->completed, plural(experimenter->completed));
    uint32_t leader = planner_leader(&experimenter->planner);
    if (!leader) return must_copy(counts);
    const char *name = targets_name(&experimenter->scout.targets, leader);
    bool is_line = experimenter->scout.targets.all.items[leader].kind == TARGET_LINE;
    return must_format("%s· leading: %s ", counts, is_line ? path_base_name(name) : name);
}

static void write_note(struct session *session, const char *code, const char *text) {
    JOURNAL(&session->journal, NOTE, note, code, text);
    say(PROGRAM, text);
}

static void note_unseen_target(struct session *session, const char *pattern) {
    const struct targets *targets = &session->experimenter.scout.targets;
    struct spelling spelling = {.word = path_base_name(pattern)};
    for (uint32_t id = 1; id < targets->all.count && !text_starts_with(pattern, WAIT_PREFIX); id++)
        spelling_offer(&spelling, path_base_name(targets_name(targets, id)));
    AUTO_FREE char *advice = spelling.best ? must_format("Did you mean %s?", spelling.best)
                                           : must_copy("Check its spelling, or leave --target out.");
    AUTO_FREE char *text = must_format("--target %s was never seen running. %s", pattern, advice);
    write_note(session, "target-unseen", text);
}

void messages_write_notes(struct session *session) {
    if (session->journal.failed) return;
    if (!session->drain.thread_count) {
        write_note(session, "no-agent",
                   "Cork could not load into the command, so there is no profile. "
                   "Use a build that is dynamically linked, 64-bit and not setuid.");
        return;
    }
    if (!session->drain.chosen_thread_count)
        write_note(session, "process-unseen",
                   "No program matched --processes. Give a glob for a program's name, such as 'test_*'.");
    for (size_t i = 0; i < session->options->targets.count; i++)
        if (!session->experimenter.scout.patterns_seen[i])
            note_unseen_target(session, session->options->targets.items[i]);
}

void messages_print_closing(const struct session *session, int64_t now) {
    const struct journal *journal = &session->journal;
    AUTO_FREE char *name = text_printable(session->output->name);
    if (journal->failed) {
        fprintf(stderr, PROGRAM ": the trace %s is incomplete: %s; make room or name another file with -o\n",
                name, journal->failure.message);
        return;
    }
    if (session->options->quiet || !session->drain.thread_count) return;
    if (session->memory->perf_errno)
        fprintf(stderr, PROGRAM ": perf events were refused (%s), so a coarser timer took the samples\n",
                strerror(session->memory->perf_errno));

    int64_t samples = session->drain.samples, visits = session->drain.visits,
            experiments = session->experimenter.completed;
    fprintf(stderr, PROGRAM ": %.1f s, %" PRId64 " sample%s, %" PRId64 " visit%s, %" PRId64 " experiment%s\n",
            seconds(now), samples, plural(samples), visits, plural(visits), experiments, plural(experiments));
    fprintf(stderr, PROGRAM ": wrote %s (%" PRId64 " KiB)%s\n", name,
            (trace_writer_size(journal->writer) + 1023) / 1024,
            journal->source.lines_written ? ", which holds the source text of the sampled functions" : "");
    AUTO_FREE char *quoted = text_shell_quoted(name);
    fprintf(stderr, "Next: cork-analyze %s%s\n", *name == '-' ? "-- " : "", quoted);
}
