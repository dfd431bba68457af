#include "formats/base/vec.h"

#include <string.h>

void *vec_grow(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size) {
    if (wanted <= *count) return items;
    if (wanted > *capacity) {
        *capacity = MAX(wanted, *capacity * 2);
        items = must_resize(items, *capacity, size);
    }
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}

void bytes_append(byte_vec *bytes, const void *more, size_t size) {
    if (!size) return;
    size_t at = bytes->count;
    vec_extend(bytes, at + size);
    memcpy(bytes->items + at, more, size);
}

void bytes_drop_front(byte_vec *bytes, size_t size) {
    if (!size) return;
    bytes->count -= size;
    memmove(bytes->items, bytes->items + size, bytes->count);
}
