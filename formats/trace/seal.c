#include "formats/trace/seal.h"

#include <string.h>
#include <zlib.h>

void seal_for(const char *frame, size_t size, char seal[SEAL_BYTES]) {
    /* In msgpack: {"type": "seal", "crc32": and the tag of a 32-bit number. */
    static const char opening[SEAL_BYTES - 4] = "\x82\xa4type\xa4seal\xa5"
                                                "crc32\xce";
    uLong crc = crc32_z(0, (const Bytef *)frame, size);
    memcpy(seal, opening, sizeof opening);
    for (size_t at = SEAL_BYTES; at > sizeof opening; crc >>= 8) seal[--at] = (char)(crc & 0xff);
}
