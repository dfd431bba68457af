#include "record/targets.h"

#include "formats/base/arguments.h"
#include "formats/base/text.h"

#include <string.h>

void targets_deinit(struct targets *targets) {
    interner_deinit(&targets->names);
    vec_deinit(&targets->all);
    vec_deinit(&targets->by_location);
}

static uint32_t add(struct targets *targets, const char *name, struct target target) {
    uint32_t id = intern_text(&targets->names, name);
    *vec_at(&targets->all, id) = target;
    return id;
}

static uint32_t target_at(struct targets *targets, uint32_t location) {
    uint32_t *known = vec_at(&targets->by_location, location);
    if (*known) return *known;
    const struct catalog *catalog = targets->catalog;
    const struct catalog_location *at = catalog_location(catalog, location);
    if (at->line) {
        AUTO_FREE char *name = must_format("%s:%u", catalog_path(catalog, at->file), at->line);
        return *known = add(targets, name,
                            (struct target){.kind = TARGET_LINE, .file = at->file, .line = at->line});
    }
    AUTO_FREE char *name = must_format("func:%s", catalog_function_name(catalog, at->function));
    return *known = add(targets, name,
                        (struct target){.kind = TARGET_FUNCTION,
                                        .function_name = catalog_function(catalog, at->function)->name});
}

uint32_t targets_owner(struct targets *targets, uint32_t stack) {
    for (; stack; stack = catalog_stack(targets->catalog, stack)->caller) {
        uint32_t owner = catalog_owner(targets->catalog, catalog_stack(targets->catalog, stack)->location);
        if (owner) return target_at(targets, owner);
    }
    return 0;
}

bool targets_cover(const struct targets *targets, uint32_t id, uint32_t location) {
    const struct catalog *catalog = targets->catalog;
    struct target target = targets->all.items[id];
    if (target.kind == TARGET_LINE) {
        uint32_t owner = catalog_owner(catalog, location);
        return owner && catalog_location(catalog, owner)->line == target.line &&
               catalog_location(catalog, owner)->file == target.file;
    }
    for (; location && target.kind == TARGET_FUNCTION;
         location = catalog_location(catalog, location)->inlined_into)
        if (catalog_function(catalog, catalog_location(catalog, location)->function)->name ==
            target.function_name)
            return true;
    return false;
}

char *target_pattern_file(const char *pattern, int64_t *line) {
    while (text_starts_with(pattern, "./") || text_starts_with(pattern, "../"))
        pattern = strchr(pattern, '/') + 1;
    const char *colon = strrchr(pattern, ':');
    struct error ignored;
    if (!colon || colon == pattern || !parse_integer(colon + 1, 1, INT32_MAX, line, &ignored)) return NULL;
    return must_format("%.*s", (int)(colon - pattern), pattern);
}

bool target_pattern_is_valid(const char *pattern, struct error *error) {
    int64_t line;
    AUTO_FREE char *file = target_pattern_file(pattern, &line);
    return file || fail(error, "FILE:LINE, such as main.c:42");
}

bool target_pattern_matches(const char *pattern, const char *name) {
    int64_t line;
    AUTO_FREE char *file = target_pattern_file(pattern, &line);
    if (!file) return !strcmp(pattern, name);
    AUTO_FREE char *suffix = must_format("%s:%d", file, (int)line);
    return path_ends_with(name, suffix);
}
