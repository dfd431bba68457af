/* Numbers distinct keys 1, 2, 3... With an array indexed by that number, this is Cork's one kind of map. */
#ifndef FORMATS_BASE_INTERN_H
#define FORMATS_BASE_INTERN_H

#include "formats/base/vec.h"

struct interned {
    char *bytes;
    uint32_t size, hash;
};

/* A zeroed one is empty. */
struct interner {
    VEC(struct interned) keys;
    uint32_t *buckets;
    size_t bucket_count;
};

uint32_t intern(struct interner *interner, const void *key, size_t size);
uint32_t intern_text(struct interner *interner, const char *text);

/* These return 0 for a key that was never interned. */
uint32_t intern_find(const struct interner *interner, const void *key, size_t size);
uint32_t intern_find_text(const struct interner *interner, const char *text);

/* The key, aligned for any type and followed by a NUL. It lives as long as the interner. 0 gives "". */
const void *interned_key(const struct interner *interner, uint32_t id);

static inline uint32_t interned_count(const struct interner *interner) {
    return (uint32_t)interner->keys.count;
}

void interner_deinit(struct interner *interner);

#endif
