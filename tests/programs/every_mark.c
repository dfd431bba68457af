/* Uses every mark, in strict C or C++, and fails unless each argument is evaluated once. */
#include <cork.h>

int main(void) {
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
    return count != 4;
}
