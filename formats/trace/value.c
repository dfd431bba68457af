#include "formats/trace/value.h"

#include "formats/base/budget.h"
#include "formats/trace/schema.h"

#include <string.h>

/* What follows a tag: a count of `count_bytes` bytes, `fixed` bytes, then that many bytes or values. */
struct shape {
    uint8_t count_bytes, fixed, values_each;
};

enum {
    FIRST_LONG_TAG = 0xc0,
    UNUSED_TAG = 0xc1,
    FIRST_TEXT_TAG = 0xd9,
    LAST_TEXT_TAG = 0xdb,
    FIRST_NEGATIVE_TAG = 0xe0
};

/* clang-format off */
static const struct shape long_shapes[FIRST_NEGATIVE_TAG - FIRST_LONG_TAG] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             /* nil, unused, false, true */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* bin */
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* ext */
    {0, 4, 0}, {0, 8, 0},                                   /* float */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* uint */
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* int */
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* fixext */
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* str */
    {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},             /* array, map */
};
/* clang-format on */

static struct shape shape_of(uint8_t tag, uint64_t *count) {
    *count = 0;
    if (tag < 0x80 || tag >= FIRST_NEGATIVE_TAG) return (struct shape){0};
    if (tag >= FIRST_LONG_TAG) return long_shapes[tag - FIRST_LONG_TAG];
    *count = tag & (tag >= 0xa0 ? 0x1f : 0x0f);
    return (struct shape){.values_each = tag >= 0xa0 ? 0 : tag >= 0x90 ? 1 : 2};
}

enum extent value_extent(const char *bytes, size_t available, size_t *size) {
    uint64_t left[TRACE_MAX_NESTING + 1] = {1}, values = 0, at = 0;
    for (int depth = 0; depth >= 0;) {
        if (!left[depth]) {
            depth--;
            continue;
        }
        left[depth]--;
        if (at >= available) return EXTENT_PARTIAL;
        uint8_t tag = (uint8_t)bytes[at++];
        if (tag == UNUSED_TAG) return EXTENT_MALFORMED;

        uint64_t count;
        struct shape shape = shape_of(tag, &count);
        if (at + shape.count_bytes > available) return EXTENT_PARTIAL;
        for (int i = 0; i < shape.count_bytes; i++) count = count << 8 | (uint8_t)bytes[at++];
        at += shape.fixed + (shape.values_each ? 0 : count);
        values += count * shape.values_each;
        bool is_long_text = tag >= FIRST_TEXT_TAG && tag <= LAST_TEXT_TAG && count > TRACE_MAX_TEXT_BYTES;
        if (is_long_text || at > TRACE_MAX_RECORD_BYTES || values > TRACE_MAX_RECORD_VALUES)
            return EXTENT_TOO_LARGE;
        if (!shape.values_each) continue;
        if (depth == TRACE_MAX_NESTING) return EXTENT_TOO_LARGE;
        left[++depth] = count * shape.values_each;
    }
    *size = at;
    return at <= available ? EXTENT_WHOLE : EXTENT_PARTIAL;
}

bool value_is_text(const msgpack_object *value, const char *text) {
    return value->type == MSGPACK_OBJECT_STR && value->via.str.size && *value->via.str.ptr == *text &&
           value->via.str.size == strlen(text) && !memcmp(value->via.str.ptr, text, value->via.str.size);
}

const msgpack_object *value_member(const msgpack_object *map, const char *key) {
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++, budget.steps++)
        if (value_is_text(&map->via.map.ptr[i].key, key)) return &map->via.map.ptr[i].val;
    return NULL;
}
