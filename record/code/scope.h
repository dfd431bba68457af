/* Which code counts as the user's. */
#ifndef RECORD_CODE_SCOPE_H
#define RECORD_CODE_SCOPE_H

#include "formats/base/vec.h"

/* A glob matches a path, any run of its last components, or a folder above it. */
struct scope {
    text_vec only, skip;
};

bool scope_has_file(const struct scope *scope, const char *path);

/* Whether a module may hold such code, and so is worth the reading of its debug information. */
bool scope_may_have_module(const struct scope *scope, const char *path);

/* Whether a module with no line information counts, whole. */
bool scope_has_module(const struct scope *scope, const char *path);

/* Whether a library, by its base name, comes with the compiler or with Cork. */
bool is_toolchain_library(const char *name);

#endif
