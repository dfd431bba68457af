#include "analyze/redact.h"

#include "formats/base/text.h"

#include <string.h>

bool redactor_open(struct redactor *redactor, const char *path, struct error *error) {
    *redactor = (struct redactor){0};
    if (!output_file_open_path(&redactor->file, path, error)) return false;
    redactor->writer = trace_writer_create(fileno(redactor->file.stream), "");
    return true;
}

/* Files with one base name must stay apart, so each after the first goes in a numbered folder. */
static char *plain_path(struct redactor *redactor, const char *path) {
    const char *name = path_base_name(path);
    uint32_t *ordinal = vec_at(&redactor->ordinals, intern_text(&redactor->paths, path));
    if (!*ordinal) *ordinal = ++*vec_at(&redactor->namesakes, intern_text(&redactor->base_names, name));
    return *ordinal == 1 ? must_copy(name) : must_format("%u/%s", *ordinal, name);
}

static char *plain_line(struct redactor *redactor, const char *name) {
    const char *colon = strrchr(name, ':');
    AUTO_FREE char *path = must_format("%.*s", (int)(colon ? (size_t)(colon - name) : strlen(name)), name);
    AUTO_FREE char *plain = plain_path(redactor, path);
    return must_format("%s%s", plain, colon ? colon : "");
}

/* clang names a lambda in a template's arguments "(lambda at PATH:LINE:COLUMN)". */
static char *plain_function(const char *name) {
    static const char lead[] = " at ";
    byte_vec plain = {0};
    for (const char *at; (at = strstr(name, lead));) {
        const char *path = at + strlen(lead), *base = path + strcspn(path, ":");
        bytes_append(&plain, name, (size_t)(path - name));
        while (base > path && base[-1] != '/') base--;
        name = base;
    }
    bytes_append(&plain, name, strlen(name) + 1);
    return vec_release(&plain);
}

/* This one quotes the user. The others name no more than a file or a program. */
static const char *plain_note(struct trace_note note) {
    return strcmp(note.code, "target-unseen") != 0 ? note.text : "A --target was never seen running.";
}

static void add_settings(struct redactor *redactor, struct trace_settings settings) {
    const char *program = settings.command.count ? path_base_name(settings.command.items[0]) : "";
    const char *const unknown[] = {"?"};
    settings.command = (struct trace_texts){&program, 1};
    settings.labels.count = 0;
    struct trace_texts *patterns[] = {&settings.targets, &settings.only, &settings.skip, &settings.processes};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        *patterns[i] = (struct trace_texts){unknown, MIN(patterns[i]->count, 1)};
    trace_write(redactor->writer, &(struct trace_record){.type = TRACE_SETTINGS, .settings = settings});
}

static bool flush(struct redactor *redactor, struct error *error) {
    return !redactor->trace_id || trace_writer_flush_as(redactor->writer, redactor->frame, error);
}

static void begin_frame(struct redactor *redactor, struct trace_frame frame) {
    struct error kept_for_later;
    flush(redactor, &kept_for_later);
    free(redactor->trace_id);
    redactor->frame = frame;
    redactor->frame.trace = redactor->trace_id = must_copy(frame.trace);
}

/* Records and fields that this version does not know never come here, so they are left out too. */
void redactor_add(struct redactor *redactor, const struct trace_record *record) {
    struct trace_record copy = *record;
    AUTO_FREE char *text = NULL;
    switch (record->type) {
    case TRACE_FRAME: begin_frame(redactor, record->frame); return;
    case TRACE_SETTINGS: add_settings(redactor, record->settings); return;
    case TRACE_SOURCE: return;
    case TRACE_MACHINE: copy.machine.host = ""; break;
    case TRACE_NOTE: copy.note.text = plain_note(record->note); break;
    case TRACE_THREAD: copy.thread.name = copy.thread.program = path_base_name(record->thread.program); break;
    case TRACE_MODULE: copy.module.path = path_base_name(record->module.path); break;
    case TRACE_FILE: copy.file.path = text = plain_path(redactor, record->file.path); break;
    case TRACE_FUNCTION: copy.function.name = text = plain_function(record->function.name); break;
    case TRACE_TARGET:
        copy.target.name = text = record->target.kind == TARGET_LINE
                                      ? plain_line(redactor, record->target.name)
                                      : plain_function(record->target.name);
        break;
    default: break;
    }
    trace_write(redactor->writer, &copy);
}

bool redactor_close(struct redactor *redactor, bool keep, struct error *error) {
    struct error cause;
    if (keep && !flush(redactor, &cause))
        keep = fail(error, "cannot write '%s': %s; make room or name another file", redactor->file.path,
                    cause.message);
    trace_writer_destroy(redactor->writer);
    free(redactor->trace_id);
    interner_deinit(&redactor->paths);
    interner_deinit(&redactor->base_names);
    vec_deinit(&redactor->namesakes);
    vec_deinit(&redactor->ordinals);
    if (!keep) output_file_discard(&redactor->file);
    return keep && output_file_commit(&redactor->file, error);
}
