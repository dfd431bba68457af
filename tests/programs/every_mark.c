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
    return count != 3;
}
