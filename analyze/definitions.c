#include "analyze/definitions.h"

#include <inttypes.h>

void definitions_deinit(struct definitions *definitions) {
    interner_deinit(&definitions->keys);
    vec_deinit(&definitions->all);
}

struct definition definitions_find(const struct definitions *definitions, enum trace_type type, int64_t id) {
    int64_t key[] = {type, id};
    uint32_t index = intern_find(&definitions->keys, key, sizeof key);
    return index ? definitions->all.items[index] : (struct definition){0};
}

static void define(struct definitions *definitions, enum trace_type type, int64_t id,
                   struct definition definition) {
    int64_t key[] = {type, id};
    if (id) *vec_at(&definitions->all, intern(&definitions->keys, key, sizeof key)) = definition;
}

/* Time belongs to the innermost in-scope line, or function if that has no lines. */
static struct definition resolve_location(struct definitions *definitions,
                                          const struct trace_location *location) {
    if (!location->in_scope) return definitions_find(definitions, TRACE_LOCATION, location->inlined_into);
    struct profile *profile = definitions->profile;
    uint32_t function = definitions_find(definitions, TRACE_FUNCTION, location->function).value;
    uint32_t path = definitions_find(definitions, TRACE_FILE, location->file).value;
    AUTO_FREE char *name = location->line
                               ? must_format("%s:%" PRId64, profile_text_of(profile, path), location->line)
                               : must_format("func:%s", profile_text_of(profile, function));
    uint32_t id = profile_target(profile, location->line ? TARGET_LINE : TARGET_FUNCTION, name);
    struct profile_target *target = &profile->targets.items[id];
    if (!target->function) target->function = function;
    target->path = path;
    target->line = (uint32_t)location->line;
    return (struct definition){id};
}

static struct definition resolve_stack(const struct definitions *definitions,
                                       const struct trace_stack *stack) {
    struct definition innermost = definitions_find(definitions, TRACE_LOCATION, stack->location);
    return innermost.value ? innermost : definitions_find(definitions, TRACE_STACK, stack->caller);
}

static void add_source(struct definitions *definitions, const struct trace_source *source) {
    uint32_t path = definitions_find(definitions, TRACE_FILE, source->file).value;
    for (size_t i = 0; path && i < source->lines.count; i++)
        profile_set_source(definitions->profile, path, (uint32_t)((size_t)source->first_line + i),
                           source->lines.items[i]);
}

void definitions_add(struct definitions *definitions, const struct trace_record *record) {
    struct profile *profile = definitions->profile;
    struct definition definition = {0};
    int64_t id = 0;
    switch (record->type) {
    case TRACE_MODULE: profile->saw_lines |= record->module.has_lines != 0; break;
    case TRACE_SOURCE: add_source(definitions, &record->source); break;
    case TRACE_FILE:
        id = record->file.id;
        definition.value = profile_text(profile, record->file.path);
        break;
    case TRACE_FUNCTION:
        id = record->function.id;
        definition.value = profile_text(profile, record->function.name);
        break;
    case TRACE_LOCATION:
        id = record->location.id;
        definition = resolve_location(definitions, &record->location);
        break;
    case TRACE_STACK:
        id = record->stack.id;
        definition = resolve_stack(definitions, &record->stack);
        break;
    case TRACE_POINT:
        id = record->point.id;
        definition.value = profile_point(profile, record->point.name);
        break;
    case TRACE_TARGET:
        id = (uint64_t)record->target.kind < TARGET_KINDS ? record->target.id : 0;
        if (id)
            definition.value =
                profile_target(profile, (enum target_kind)record->target.kind, record->target.name);
        break;
    default: break;
    }
    define(definitions, record->type, id, definition);
}
