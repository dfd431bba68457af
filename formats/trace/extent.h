/* Finds where a msgpack value ends. msgpack-c allocates whatever length a value declares, so it is given only
 * values that have passed through here. */
#ifndef FORMATS_TRACE_EXTENT_H
#define FORMATS_TRACE_EXTENT_H

#include <stddef.h>

enum extent { EXTENT_WHOLE, EXTENT_PARTIAL, EXTENT_MALFORMED, EXTENT_TOO_LARGE };

/* Sets *size when the value is whole, and within the limits of schema.h. */
enum extent msgpack_extent(const char *bytes, size_t available, size_t *size);

#endif
