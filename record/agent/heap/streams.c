#include "record/agent/heap/streams.h"

/* A thread takes 10,000 samples a second in the long run, and may be this many ahead of that. */
#define SAMPLE_SPACING (100 * MICROSECOND)
enum { BURST = 49152 };
enum { SHORTEST_STRIDE = 1024, LIVE_SAMPLES_TO_DOUBLE = 32768, FEWEST_STRIDES = 8 };
#define HALF_LIFE SECOND
#define LARGEST_BLOCK (INT64_C(1) << 48)

static void draw_stride(struct heap_streams *streams, struct heap_stream *stream, int64_t live_samples,
                        int64_t now) {
    int64_t allowance = BURST - most(streams->spent_until - now, 0) / SAMPLE_SPACING;
    int64_t stride = most(stream->recent_bytes / most(allowance / 4, FEWEST_STRIDES),
                          (int64_t)SHORTEST_STRIDE << least(live_samples / LIVE_SAMPLES_TO_DOUBLE, 30));
    streams->random = (streams->random ?: (uint64_t)now) * UINT64_C(6364136223846793005) + 1;
    int64_t chosen = (int64_t)(scramble(streams->random) >> 8) % stride;
    stream->countdown += stream->rest + chosen;
    stream->rest = stride - chosen;
    stream->stride = (uint64_t)stride;
}

int64_t heap_streams_weigh(struct heap_streams *streams, struct heap_stream *stream, size_t size,
                           int64_t live_samples, int64_t now) {
    if (size > LARGEST_BLOCK) return 0;
    if (!stream->stride) {
        draw_stride(streams, stream, live_samples, now);
        if (size < stream->stride && (stream->countdown -= (int64_t)size) >= 0) return 0;
    }
    int64_t half_lives = (now - stream->halved_at) / HALF_LIFE;
    stream->recent_bytes >>= least(most(half_lives, 0), 62);
    stream->halved_at += half_lives * HALF_LIFE;
    streams->spent_until =
        least(most(streams->spent_until, now) + SAMPLE_SPACING, now + BURST * SAMPLE_SPACING);

    /* A stream of large blocks must get its longer strides too. Starting afresh at any block is unbiased. */
    bool stands_alone = size >= stream->stride;
    int64_t bytes = stands_alone ? (int64_t)size : 0;
    if (stands_alone) stream->countdown = stream->rest = 0;
    do {
        bytes += stands_alone ? 0 : (int64_t)stream->stride;
        draw_stride(streams, stream, live_samples, now);
    } while (stream->countdown < 0);
    stream->recent_bytes += bytes;
    return bytes;
}
