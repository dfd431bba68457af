/* For libFuzzer: takes any bytes through the reader, the replay, the report and its outputs. */
#include "analyze/replay.h"
#include "analyze/redact.h"
#include "analyze/render/advice.h"
#include "analyze/render/chart.h"
#include "analyze/render/tables.h"
#include "formats/json.h"
#include "tests/support/sealed_frame.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FILE *nowhere;

static void copy_record(void *redactor, const struct trace_record *record, const char *name) {
    json_write_record(nowhere, record, name);
    redactor_add(redactor, record);
}

static void render(const struct report *report) {
    struct error error;
    advice_print(nowhere, report, (struct advice_style){80, 0, false});
    if (report->experiments) tables_write(".", report, &error);
    struct chart chart = {
        .name = "chart", .report = report, .section = report->sections.items, .script = nowhere};
    vec_each (finding, &chart.section->findings)
        if (finding->curve.experiments >= 2 && !finding->target->is_ended_by_thread &&
            chart.findings.count < 3)
            vec_push(&chart.findings, finding);
    if (chart.findings.count) chart_overview(&chart);
    if (chart.findings.count) chart_curves(&chart);
    if (chart.section->metric == METRIC_LATENCY && chart.section->latencies->count > 0) chart_latency(&chart);
    vec_deinit(&chart.findings);
}

static void analyse(const void *bytes, size_t size) {
    struct profile profile = {.keeps_rows = true};
    struct report report = {0};
    struct redactor redactor;
    struct damage damage;
    struct error error;
    FILE *stream = fmemopen((void *)bytes, size, "rb");
    if (!stream || !redactor_open(&redactor, "/dev/null", &error)) abort();
    /* Nearly spent, so that running out is tried often, and no input takes long. */
    budget.input_bytes = 0;
    budget.steps = BUDGET_STEPS - BUDGET_STEPS / 200;
    if (replay(stream, &profile, (struct onlooker){copy_record, &redactor, size % 2}, &damage, &error) &&
        report_init(&report, &profile, NULL, &error))
        render(&report);
    redactor_close(&redactor, true, &error);
    report_deinit(&report);
    profile_deinit(&profile);
    fclose(stream);
}

/* An input that opens with a record is sealed as one frame, where it may hold frame records of its own. Any
 * other is taken as it is, to try the search for frames. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!nowhere) nowhere = fopen("/dev/null", "w");
    byte_vec frame = {0};
    if (size && (data[0] & 0xf0) == 0x80)
        sealed_frame_append(&frame, (const char *)data, size, 0);
    else
        bytes_append(&frame, data, size);
    if (size) analyse(frame.items, frame.count);
    vec_deinit(&frame);
    if (budget.held_bytes) abort();
    return 0;
}
