#include "formats/trace/unzip.h"

#include <errno.h>
#include <string.h>
#include <zstd.h>

enum { READ_BYTES = 1 << 17, PIECE_BYTES = 16 << 20, MAGIC_BYTES = 4 };
static const char zstd_magic[MAGIC_BYTES] = {'\x28', '\xb5', '\x2f', '\xfd'};

struct unzip {
    FILE *stream;
    ZSTD_DCtx *zstd;
    byte_vec input; /* kept from the start of the piece being decoded, to search it again after damage */
    size_t used;
    bool started, compressed, inside_frame;
};

struct unzip *unzip_create(FILE *stream) {
    struct unzip *unzip = must_alloc(sizeof *unzip);
    unzip->stream = stream;
    unzip->zstd = ZSTD_createDCtx();
    return unzip;
}

void unzip_destroy(struct unzip *unzip) {
    ZSTD_freeDCtx(unzip->zstd);
    vec_deinit(&unzip->input);
    free(unzip);
}

static bool read_more(FILE *stream, byte_vec *bytes) {
    size_t had = bytes->count;
    vec_extend(bytes, had + READ_BYTES);
    bytes->count = had + fread(bytes->items + had, 1, READ_BYTES, stream);
    return bytes->count > had;
}

static void forget_used(struct unzip *unzip) {
    bytes_drop_front(&unzip->input, unzip->used);
    unzip->used = 0;
}

static void skip_to_next_frame(struct unzip *unzip, size_t from) {
    ZSTD_DCtx_reset(unzip->zstd, ZSTD_reset_session_only);
    unzip->inside_frame = false;
    unzip->used = MIN(from, unzip->input.count);
    do {
        for (; unzip->used + MAGIC_BYTES <= unzip->input.count; unzip->used++)
            if (!memcmp(unzip->input.items + unzip->used, zstd_magic, MAGIC_BYTES)) return;
        forget_used(unzip);
    } while (read_more(unzip->stream, &unzip->input));
    unzip->used = unzip->input.count;
}

static enum unzip_result decode_piece(struct unzip *unzip, byte_vec *out) {
    if (unzip->used > READ_BYTES) forget_used(unzip);
    if (!unzip->inside_frame && unzip->used == unzip->input.count && !read_more(unzip->stream, &unzip->input))
        return UNZIP_END;

    size_t start = unzip->used, had = out->count;
    for (;;) {
        size_t at = out->count;
        vec_extend(out, at + READ_BYTES);
        ZSTD_outBuffer to = {out->items + at, READ_BYTES, 0};
        ZSTD_inBuffer from = {unzip->input.items, unzip->input.count, unzip->used};
        size_t left = ZSTD_decompressStream(unzip->zstd, &to, &from);
        out->count = at + to.pos;
        unzip->used = from.pos;
        if (ZSTD_isError(left)) break;
        unzip->inside_frame = left != 0;
        if (!left || out->count - had >= PIECE_BYTES || unzip->used - start >= PIECE_BYTES) return UNZIP_MORE;
        if (from.pos == from.size && to.pos < to.size && !read_more(unzip->stream, &unzip->input)) break;
    }
    out->count = had;
    skip_to_next_frame(unzip, start + 1);
    return UNZIP_DAMAGED;
}

/* Every trace opens with a small map whose first key is "type". */
static bool looks_like_msgpack(const byte_vec *bytes) {
    return bytes->count > 6 && (bytes->items[0] & 0xf0) == 0x80 && !memcmp(bytes->items + 1, "\xa4type", 5);
}

enum unzip_result unzip_next(struct unzip *unzip, byte_vec *out, struct error *error) {
    enum unzip_result result = UNZIP_MORE;
    if (!unzip->started) {
        unzip->started = true;
        read_more(unzip->stream, &unzip->input);
        unzip->compressed = !looks_like_msgpack(&unzip->input);
        if (!unzip->compressed) bytes_append(out, unzip->input.items, unzip->input.count);
    }
    if (unzip->compressed)
        result = decode_piece(unzip, out);
    else if (!read_more(unzip->stream, out) && !unzip->input.count)
        result = UNZIP_END;
    if (!unzip->compressed) unzip->input.count = 0;

    if (!ferror(unzip->stream)) return result;
    error_set(error, "cannot be read: %s; name a trace file that cork-record wrote", strerror(errno));
    return UNZIP_FAILED;
}
