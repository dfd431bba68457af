/* Uses every mark, in strict C or C++, and fails unless each argument is evaluated once. */
#include <cork.h>

static void count_ends(const char *name, unsigned long long nanoseconds, void *count) {
    (void)name, (void)nanoseconds, (void)count;
}

static int names_taken;

static const char *next_name(void) {
    return names_taken++ ? "inner" : "outer";
}

static void use_scopes(void) {
    struct cork_async task;
    CORK_SCOPE(next_name());
    CORK_SCOPE(next_name());
    CORK_ON_SCOPE_END(count_ends, &task);
    CORK_SCOPE_ENTER("explicit");
    CORK_SCOPE_LEAVE("explicit");
    CORK_ASYNC_BEGIN(&task, "task");
    CORK_ASYNC_RESUME(&task);
    CORK_ASYNC_SUSPEND(&task);
    CORK_ASYNC_END(&task);
    CORK_EVENT("event");
    CORK_HEAP_SNAPSHOT("snapshot");
}

int main(void) {
    use_scopes();
    unsigned count = 2;
    const char *name = "request";
    CORK_PROGRESS("one");
    CORK_PROGRESS_N("many", count++);
    if (count)
        CORK_BEGIN(name);
    else
        return 1;
    CORK_END(name);
    CORK_BEGIN_ID(name, count++);
    CORK_WAIT_BEGIN(&count);
    CORK_RECORD_START();
    CORK_RECORD_STOP();
    CORK_WAKE(&count);
    CORK_WAIT_END(&count);
    CORK_END_ID(name, 3);
    return count != 4 || names_taken != 2;
}
