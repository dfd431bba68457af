/* Traces that are made to cost too much. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

TEST(a_trace_past_the_limits_is_refused_quickly_in_little_memory) {
    sh_ok("$PYTHON -B $ROOT/tests/traces/hostile.py");
}

TEST(a_million_stacks_open_and_no_limits_reads_what_is_refused) {
    sh_ok("$PYTHON -B $ROOT/tests/traces/costly.py");
    assert_has(sh_ok("cork-analyze stacks.zst"), "Heap: a peak of 1.15 MB");
    assert_has(sh("cork-analyze records.zst").err, "too much work for its size; if you trust the file");
    assert_has(sh_ok("cork-analyze records.zst --no-limits"), "0 experiments");
}
