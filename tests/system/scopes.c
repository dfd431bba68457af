/* Scopes and events, from real programs with known calls, and from synthetic traces with known times. */
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"
#include "tests/support/test.h"

/* A column's sum, over the rows of scopes.csv whose whole path matches. */
static double sum_of(const char *column, const char *path) {
    return sh_number("$PYTHON -c 'import csv, re; print(sum(float(row[\"%s\"]) for row in "
                     "csv.DictReader(open(\"out/scopes.csv\")) if re.fullmatch(\"%s\", row[\"path\"])))'",
                     column, path);
}

TEST(every_call_is_counted_in_its_place) {
    double told = sh_number("cork-record $PROGRAMS/scoped");
    assert_has(sh_ok("COLUMNS=120 cork-analyze trace.zst --csv out"), "Scopes were unbalanced 2 times");
    static const struct {
        const char *path;
        double calls;
    } expected[] = {{"main", 1},      {"main/item 0", 100000},    {"main/item 2", 100000},
                    {"main/down", 2}, {"main/down/down/down", 1}, {"main/deep/.*", 1000},
                    {"main/task", 1}, {"main/task/step", 3},      {"loop", 1},
                    {"parked", 5000}, {"main/before exec", 5000}, {"main/outer/forgotten", 1},
                    {"main/stray", 0}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_msg(sum_of("calls", expected[i].path) == expected[i].calls, "%s has %g calls",
                      expected[i].path, sum_of("calls", expected[i].path));

    assert_has(table_text("out/scopes.csv", "thread", "path=main/task/step"), "scoped (");
    assert_near(sum_of("total_ns", "main/task"), told, 0);
    assert_between(told, 6e6, 150e6);
    assert_near(sum_of("self_ns", "main/deep.*"), sum_of("total_ns", "main/deep"), 0);
}

TEST(from_and_to_take_the_names_of_events) {
    sh_ok("cork-record $PROGRAMS/scoped; cat trace.zst | cork-analyze - --from warm --to done --csv out");
    assert_near(sum_of("calls", "main/down.*"), 3, 0);
    assert_near(sum_of("calls", "main/item.*|main/deep.*"), 0, 0);
    assert_has(sh("cork-analyze trace.zst --from wram").err, "did you mean 'warm'?");
    assert_has(sh("cork-analyze trace.zst --from done --to warm").err, "after --from");
}

TEST(an_exception_leaves_a_scope) {
    sh_ok("g++ -O2 -I$BUILD/include $SOURCES/thrower.cc -o app; cork-record ./app");
    assert_lacks(sh_ok("cork-analyze trace.zst --csv out"), "unbalanced");
    assert_near(sum_of("calls", "main/throws"), 7, 0);
    assert_near(sum_of("calls", "main/catches"), 7, 0);
}

TEST(a_scope_is_a_target_in_a_stripped_program_with_no_samples) {
    sh_ok("$COMPILE -s $SOURCES/two_scopes.c -o app; "
          "cork-record --interval 1000 --target scope:most --speedups 50 ./app 3; cork-analyze trace.zst "
          "--csv out");
    assert_between(table_number("out/targets.csv", "gain_pct", "target=scope:most kind=scope"), 20, 55);
}

#define WRITE(...) TRACE_WRITE(trace.writer, __VA_ARGS__)

static void write_known_times(void) {
    struct synthetic trace = {0};
    synthetic_begin(&trace, "t.zst");
    WRITE(SETTINGS, settings, .command = {(const char *[]){"./app", trace.path}, 2},
          .counter_hz = 2 * SECOND);
    WRITE(SCOPE, scope, "frame", 1, 0);
    WRITE(SCOPE, scope, "<img src=x>", 2, 1);
    WRITE(SCOPE, scope, "draw", 3, 1);
    WRITE(INSTANT, instant, "loaded", 2 * MILLISECOND, 1);
    for (int64_t end = 10 * MILLISECOND; end <= 40 * MILLISECOND; end += 10 * MILLISECOND) {
        WRITE(SPAN, span, 1, end - 7 * MILLISECOND, 0, 2, 100, 50, 0, MILLISECOND, MILLISECOND, 0);
        WRITE(SPAN, span, 1, end - 1, 0, 3, 100, 1, 0, 6 * MILLISECOND, 6 * MILLISECOND, 6 * MILLISECOND);
        WRITE(SPAN, span, 1, end, 0, 1, 100, 1, 0, 8 * MILLISECOND, MILLISECOND, 10 * MILLISECOND);
    }
    trace.now = 41 * MILLISECOND;
    synthetic_end(&trace);
}

TEST(the_tree_has_the_same_exact_times_in_every_output) {
    write_known_times();
    const char *text = sh_ok(
        "cork-analyze t.zst --scopes --csv out --html r.html --json r.json --firefox f.json | tr -s ' '");
    assert_has(text,
               "\n frame 4 32 ms 4 ms 8 ms 16,000,000 100.0%\n draw 4 24 ms 24 ms 6 ms 12,000,000 75.0%\n");
    assert_has(read_file("out/scopes.csv"), "thread,path,calls,total_ns,self_ns,mean_ns,parent_pct,");
    assert_has(read_file("out/scopes.csv"),
               "\r\n\"main (100)\",\"frame/<img src=x>\",200,4000000,4000000,20000.0,12.50,8000000,");
    assert_lacks(sh_ok("cork-analyze t.zst --scopes --depth 1"), "draw");

    const char *page =
        sh_ok("$PYTHON -B $CONSUMERS/schema.py r.json && $PYTHON -B $CONSUMERS/browser.py r.html");
    assert_has(page, "  <img src=x>\t200\t4 ms\t4 ms\t20 µs\t40,000\t12.5%");
    assert_has(page, "0.002 s\nloaded");
    const char *markers = sh_ok("$CONSUMERS/firefox.sh f.json 'thread markers' | tr -s ' '");
    assert_has(markers, "Scope: draw 4 markers (interval: min=6ms");
    assert_has(markers, "Event: loaded 1 marker");
}
