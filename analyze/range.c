#include "analyze/range.h"

#include "formats/base/intern.h"
#include "formats/base/text.h"
#include "formats/trace/reader.h"

#include <errno.h>
#include <string.h>

struct search {
    const struct options *options;
    int64_t from; /* INT64_MAX until it is found */
    VEC(int64_t) ends;
    struct interner names, traces;
};

static void look_at(struct search *search, const struct trace_record *record) {
    const struct options *options = search->options;
    if (record->type == TRACE_FRAME) intern_text(&search->traces, record->frame.trace);
    if (record->type != TRACE_INSTANT) return;
    intern_text(&search->names, record->instant.name);
    if (options->from.event && !strcmp(record->instant.name, options->from.event))
        search->from = MIN(search->from, MAX(record->instant.time, 0));
    if (options->to.event && !strcmp(record->instant.name, options->to.event))
        vec_push(&search->ends, record->instant.time);
}

static bool refuse_name(const struct search *search, const char *name, struct error *error) {
    if (intern_find_text(&search->names, name))
        return fail(error, "has no event named '%s' after --from; choose another for --to", name);
    struct spelling spelling = {.word = name};
    vec_each (known, &search->names.keys) spelling_offer(&spelling, known->bytes);
    if (spelling.best) return fail(error, "has no event named '%s'; did you mean '%s'?", name, spelling.best);
    return fail(error, "has no event named '%s'; give seconds, or a name from CORK_EVENT", name);
}

static bool conclude(const struct search *search, struct window *range, struct error *error) {
    const struct options *options = search->options;
    if (interned_count(&search->traces) > 1)
        return fail(error, "holds several traces, and --from and --to find events in one; give seconds");
    if (search->from == INT64_MAX) return refuse_name(search, options->from.event, error);
    range->from = search->from;
    vec_each (end, &search->ends)
        if (*end > range->from && (!range->to || *end < range->to)) range->to = *end;
    if (options->to.event && !range->to) return refuse_name(search, options->to.event, error);
    return !range->to || range->to > range->from ||
           fail(error, "has '%s' only after --to; give a later time", options->from.event);
}

static bool copy_stream(FILE *from, FILE **copy) {
    char buffer[1 << 16];
    *copy = tmpfile();
    for (size_t size; *copy && (size = fread(buffer, 1, sizeof buffer, from));)
        if (fwrite(buffer, 1, size, *copy) != size) return false;
    return *copy && !fseek(*copy, 0, SEEK_SET);
}

bool range_find(const struct options *options, FILE *stream, FILE **copy, struct window *range,
                struct error *error) {
    *range = (struct window){options->from.time, options->to.time};
    if (!options->from.event && !options->to.event) return true;
    if (ftell(stream) < 0 && !copy_stream(stream, copy))
        return fail(error, "cannot be kept to be read twice: %s; name a file", strerror(errno));
    if (*copy) stream = *copy;

    long start = ftell(stream);
    struct search search = {.options = options, .from = options->from.event ? INT64_MAX : range->from};
    struct trace_reader *reader = trace_reader_create(stream);
    struct trace_record record;
    enum trace_read result;
    while ((result = trace_read(reader, &record, error)) == TRACE_READ_RECORD || result == TRACE_READ_GAP) {
        if (result == TRACE_READ_RECORD) look_at(&search, &record);
        trace_read_rest(reader);
    }
    trace_reader_destroy(reader);
    fseek(stream, start, SEEK_SET);
    bool is_found = result == TRACE_READ_END && conclude(&search, range, error);
    vec_deinit(&search.ends);
    interner_deinit(&search.names);
    interner_deinit(&search.traces);
    return is_found;
}
