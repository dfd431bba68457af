/* The outputs that are one file each, held against the programs that read them. */
#include "tests/support/shell.h"
#include "tests/support/synthetic.h"
#include "tests/support/test.h"

#define BROWSE "$PYTHON -B $CONSUMERS/browser.py "
#define VALIDATE "$PYTHON -B $CONSUMERS/schema.py "
#define FIREFOX "$CONSUMERS/firefox.sh "
#define PPROF "$(go env GOTOOLDIR)/pprof -symbolize=none -top -lines "
#define EVERY_FILE "--html r.html --json r.json --firefox f.json --pprof p.pb.gz --coz c.coz"

TEST(the_page_gives_the_verdict_first_and_reads_well_in_every_view) {
    synthetic_usual((struct synthetic){.has_requests = true});
    const char *text = sh_ok("cork-analyze t.zst --html r.html > /dev/null; " BROWSE "r.html");
    static const char *const parts[] = {
        "Making app.c:3 in work 50% faster would give 29% (25–33) less time per item.\n",
        "1. app.c:3 in work",
        "hot, but it does not matter",
        "Gain at each speedup",
        "Share of time against gain",
        "Latencies",
        "p50 0.355 ms",
        "58.0%\t58.0%\t29% (25–33)\t3\tsteady();",
        "Run details"};
    ck_assert_ptr_eq(strstr(text, parts[0]), text);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_has(text, parts[i]);
        text = strstr(text, parts[i]);
    }
}

TEST(hostile_names_stay_text_in_every_file) {
#define ATTACK "</style></svg><img src=x onerror=alert(1)><script>'\"&amp;{0}%s\\"
    const char *text = ATTACK "\n\t\033[2J\xff";
    struct synthetic trace = {.lines = &(struct synthetic_line){text, 50, 0.5, 0},
                              .line_count = 1,
                              .path = "/" ATTACK "/<b>\t\n\xff.c",
                              .function = text,
                              .point = text};
    synthetic_begin(&trace, "t.zst");
    TRACE_WRITE(trace.writer, COUNT, count, text, 0, 1, 7);
    synthetic_full_set(&trace);
    synthetic_end(&trace);
    assert_lacks(sh_ok("cork-analyze t.zst --compare t.zst --annotate " EVERY_FILE), "\033");
    assert_has(sh_ok(BROWSE "r.html"), ATTACK);
    sh_ok(VALIDATE "r.json");
    assert_has(json_query("r.json", "it['points'][0]['point']"), ATTACK "\n\t");
    assert_has(json_query("r.json", "list(it['recording']['counts'])[0]"), ATTACK "\n\t");
    assert_has(sh_ok(FIREFOX "f.json 'thread samples'"), ATTACK);
    assert_has(sh_ok(PPROF "p.pb.gz"), "onerror=alert(1)");
    sh_ok("cork-analyze c.coz --check --csv out");
    assert_near(table_number("out/targets.csv", "slope", "rank=1"), 0.5, 0.001);
}

TEST(an_empty_recording_gives_files_that_load) {
    struct synthetic trace = {0};
    synthetic_begin(&trace, "t.zst");
    synthetic_end(&trace);
    sh_ok("cork-analyze t.zst --annotate " EVERY_FILE "&&" VALIDATE "r.json &&" FIREFOX
          "f.json 'profile info'");
    assert_has(sh_ok(BROWSE "r.html"), "No experiment could be used");
}

TEST(json_holds_the_whole_report_as_its_schema_says) {
    synthetic_usual((struct synthetic){.has_requests = true});
    sh_ok("cork-analyze t.zst --json - > r.json && " VALIDATE "r.json");
    ck_assert_str_eq(json_query("r.json", "[(t['target'], t['verdict'], t['curve']['gain_pct']['value']) "
                                          "for t in it['points'][0]['targets'][:3]]"),
                     "[('/src/app.c:3', 'helps', 29), ('/src/app.c:2', 'helps', 12), "
                     "('/src/app.c:1', 'no-effect', 0)]");
    assert_near(json_figure("r.json", "it['points'][1]['p99_ms']"), 0.5, 0);
    assert_near(json_figure("r.json", "it['recording']['experiments']"), 60, 0);
    sh_ok("cork-analyze t.zst --json r.json.gz && gzip -dc r.json.gz | cmp - r.json");
}

TEST(annotate_gives_each_lines_time_and_gain) {
    synthetic_usual((struct synthetic){0});
    const char *listing = sh_ok("cork-analyze t.zst --annotate | tr -s ' '");
    assert_has(listing, "/src/app.c\n self total gain line source\n");
    assert_has(listing, "\n 58.0% 58.0% 29% (25–33) 3 steady();\n");
}

TEST(pprof_reads_the_exact_times) {
    synthetic_usual((struct synthetic){0});
    const char *top =
        sh_ok("cork-analyze t.zst --pprof p.pb.gz > /dev/null; " PPROF "-unit=ms p.pb.gz | tr -s ' '");
    assert_has(top, "\n 10800ms 43.27% 43.27% 10800ms 43.27% work /src/app.c:1\n");
    assert_has(top, " 6960ms 27.88% work /src/app.c:3\n");
}

TEST(from_and_to_take_a_part_of_the_run) {
    struct synthetic_line line = {"changes();", 50, 0.5, 0};
    struct synthetic trace = {.lines = &line, .line_count = 1};
    synthetic_begin(&trace, "t.zst");
    for (int i = 0; i < 20; i++) {
        if (i == 10) line.time_pct = 20, line.slope = 0.2;
        synthetic_experiment(&trace, 1, 50);
    }
    synthetic_end(&trace);

    sh_ok("cork-analyze t.zst --to 2 --csv early && cork-analyze t.zst --from 2.1 --to 3.1 --csv late");
    assert_near(table_number("early/targets.csv", "gain_pct", "rank=1"), 25, 0);
    assert_near(table_number("early/points.csv", "visits", ""), 2000, 0);
    assert_near(table_number("late/targets.csv", "gain_pct", "rank=1"), 10, 0);
    assert_near(table_number("late/targets.csv", "time_pct", "rank=1"), 20, 0.01);
    assert_near(table_number("late/targets.csv", "experiments", "rank=1"), 4, 0);
    assert_near(table_number("late/points.csv", "visits", ""), 1000, 0);
    assert_near(sh_number("cork-analyze t.zst --from 1 --to 1.01 --dump | grep -c '\"visit\"'"), 10, 0);
}

static const struct {
    const char *arguments;
    int status;
    const char *says;
} mistakes[] = {{"--from 99", 1, "past the end of the recording, at 12.0 s"},
                {"--from 2 --to 1", 2, "later than --from"},
                {"--html - --json -", 2, "cannot share standard output"},
                {"--html a --json a", 2, "name the same file"},
                {"--html t.zst", 1, "name another file"},
                {"--html missing/r.html", 1, "cannot write"},
                {"--fail-on-regression 5", 2, "add --compare"},
                {"--compare t.zst --fail-on-regression much", 2, "a percentage"}};

TEST_EACH(a_mistake_gets_its_fix_and_harms_no_trace, COUNT_OF(mistakes)) {
    synthetic_usual((struct synthetic){0});
    struct outcome outcome = sh("cork-analyze t.zst %s", mistakes[_i].arguments);
    ck_assert_int_eq(outcome.status, mistakes[_i].status);
    assert_has(outcome.err, mistakes[_i].says);
    sh_ok("cork-analyze --check t.zst");
}

/* The "browser" only notes the links that it is given. */
TEST(serve_offers_two_files_under_a_secret_path_on_loopback) {
    synthetic_usual((struct synthetic){0});
    sh_ok("printf '#!/bin/sh\\necho \"$1\" >> opened\\n' > browser; chmod +x browser; touch opened; "
          "cork-analyze t.zst --html r.html --firefox f.json");
    const char *said = sh_ok(
        "set -e; BROWSER=./browser cork-analyze t.zst --serve > links & server=$!; trap 'kill $server' EXIT; "
        "until [ $(wc -l < opened) = 2 ]; do sleep 0.05; done; "
        "page=$(awk '/^Report:/ { print $2 }' links); folder=${page%%/*}; site=${folder%%/*}; "
        "get() { curl -s --noproxy '*' --path-as-is \"$@\"; }; "
        "get $page | cmp - r.html; get -D headers $folder/profile.json | cmp - f.json; "
        "for url in $site/ $site/report.html $folder/ $folder/t.zst $folder/../t.zst ${folder}0/report.html; "
        "do "
        "get -o /dev/null -w '%%{http_code} ' $url; done; get -X POST -w '%%{http_code} ' $page; "
        "grep -c \" 0100007F:$(printf %%04X ${site##*:}) 00000000:0000 0A\" /proc/net/tcp; "
        "grep -qxF $page opened; trap - EXIT; kill $server; wait $server");
    ck_assert_str_eq(said, "404 404 404 404 404 404 405 1\n");
    assert_has(read_file("headers"), "Access-Control-Allow-Origin: https://profiler.firefox.com");
    sh_ok("grep -qE "
          "'^https://profiler.firefox.com/from-url/http%%3A%%2F%%2F127.0.0.1%%3A[0-9]+%%2F[0-9a-f]{32}%%2F' "
          "opened");
}
