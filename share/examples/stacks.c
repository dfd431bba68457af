/* Prints each sample of a trace as its thread and its stack, outermost first, as flame graph tools take them.
 *
 *   cc stacks.c $(pkg-config --cflags --libs cork-trace) -o stacks && ./stacks trace.zst */
#include <cork_trace.h>

static const struct cork_record *follow(const struct cork_trace *trace, const struct cork_record *record,
                                        const char *field, enum cork_record_type type) {
    return cork_trace_find(trace, type, cork_record_number(record, field));
}

static void print_location(const struct cork_trace *trace, const struct cork_record *location) {
    if (!location) return;
    print_location(trace, follow(trace, location, "inlined_into", CORK_TRACE_LOCATION));
    printf(";%s", cork_record_text(follow(trace, location, "function", CORK_TRACE_FUNCTION), "name"));
}

static void print_stack(const struct cork_trace *trace, const struct cork_record *stack) {
    if (!stack) return;
    print_stack(trace, follow(trace, stack, "caller", CORK_TRACE_STACK));
    print_location(trace, follow(trace, stack, "location", CORK_TRACE_LOCATION));
}

int main(int argc, char **argv) {
    struct cork_trace *trace = argc > 1 ? cork_trace_open(argv[1]) : cork_trace_open_stream(stdin);
    for (const struct cork_record *record; (record = cork_trace_next(trace));) {
        if (cork_record_type_of(record) != CORK_TRACE_SAMPLE || !cork_record_number(record, "stack"))
            continue;
        printf("%s", cork_record_text(follow(trace, record, "thread", CORK_TRACE_THREAD), "name"));
        print_stack(trace, follow(trace, record, "stack", CORK_TRACE_STACK));
        printf(" %lld\n", (long long)cork_record_number(record, "weight_us"));
    }
    int is_whole = cork_trace_is_whole(trace);
    if (!is_whole)
        fprintf(stderr, "The trace %s.\n", cork_trace_error(trace) ? cork_trace_error(trace) : "is damaged");
    cork_trace_close(trace);
    return !is_whole;
}
