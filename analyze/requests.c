#include "analyze/requests.h"

/* Begins that never end must not pile up for ever. */
enum { MOST_OPEN = 1 << 16 };

static int by_request(const void *left, const void *right) {
    const struct request_mark *a = left, *b = right;
    if (a->point != b->point) return ORDER(a->point, b->point);
    if (a->id != b->id) return ORDER(a->id, b->id);
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->mark, b->mark);
}

void requests_advance(request_marks *marks, struct timeline *timeline, int64_t watermark) {
    budget_spend(10 * marks->count);
    vec_sort(marks, by_request);
    size_t kept = 0, open = 0;
    for (size_t i = 0; i < marks->count; i++) {
        struct request_mark mark = marks->items[i];
        const struct request_mark *next = i + 1 < marks->count ? &marks->items[i + 1] : NULL;
        if (next && (next->point != mark.point || next->id != mark.id || next->time >= watermark))
            next = NULL;

        if (mark.time >= watermark || (mark.mark == MARK_BEGIN && !next && open++ < MOST_OPEN)) {
            marks->items[kept++] = mark;
        } else if (mark.mark == MARK_BEGIN && next && next->mark == MARK_END) {
            timeline_request(timeline, mark.point, next->time, next->virtual_time - mark.virtual_time);
            i++;
        } else {
            timeline->profile->points.items[mark.point].unpaired_marks++;
        }
    }
    marks->count = kept;
    if (watermark == INT64_MAX) vec_deinit(marks);
}
