#include "formats/base/budget.h"

_Thread_local struct budget budget;

bool budget_refuse(struct error *error) {
    const char *fix = "no recording does that, so ask for one that cork-record wrote";
    if (budget_has_memory())
        return fail(error, "is past Cork's limits: it takes too much work for its size; %s", fix);
    return fail(error, "is past Cork's limits: it needs over %d MiB of memory, plus %d times its size; %s",
                BUDGET_BYTES >> 20, BUDGET_BYTES_PER_BYTE, fix);
}
