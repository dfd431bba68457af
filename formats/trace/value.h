/* Untrusted msgpack values. msgpack-c allocates whatever length a value declares, so it is given only values
 * whose extent has been found here. */
#ifndef FORMATS_TRACE_VALUE_H
#define FORMATS_TRACE_VALUE_H

#include <msgpack.h>

enum extent { EXTENT_WHOLE, EXTENT_PARTIAL, EXTENT_MALFORMED, EXTENT_TOO_LARGE };

/* Sets *size when the value is whole, and within the limits of schema.h. */
enum extent value_extent(const char *bytes, size_t available, size_t *size);

bool value_is_text(const msgpack_object *value, const char *text);

/* NULL if it has no such member, or is not a map. */
const msgpack_object *value_member(const msgpack_object *map, const char *key);

#endif
