/* cork-analyze: replays traces, and says what to optimise. */
#include "analyze/options.h"
#include "analyze/progress_bar.h"
#include "analyze/redact.h"
#include "analyze/render/advice.h"
#include "analyze/render/charts.h"
#include "analyze/render/tables.h"
#include "analyze/replay.h"
#include "formats/base/output_file.h"
#include "formats/base/text.h"
#include "formats/json.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, USUAL_WIDTH = 80, NARROWEST = 40, WIDEST = 120, DUMP_STEPS = 120 };

/* Where the records go, besides the profile. */
struct copies {
    bool dump;
    struct redactor *redactor; /* or NULL */
    struct progress_bar bar;
};

static void copy_record(void *context, const struct trace_record *record, const char *name) {
    struct copies *copies = context;
    if (record->type == TRACE_FRAME) progress_bar_step(&copies->bar);
    if (copies->dump && budget_spend(DUMP_STEPS + (name ? 2 * strlen(name) : 0)))
        json_write_record(stdout, record, name);
    if (copies->redactor) redactor_add(copies->redactor, record);
}

static bool is_same_file(FILE *stream, const char *path) {
    struct stat a, b;
    return !fstat(fileno(stream), &a) && !stat(path, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool copies_to_stdout(const struct options *options) {
    return options->redact && is_same_file(stdout, options->redact);
}

static bool read_stream(FILE *stream, const char *name, const struct options *options, struct copies *copies,
                        struct profile *profile, struct error *error) {
    if (options->redact && is_same_file(stream, options->redact))
        return fail(error, "--redact would replace %s itself; name another file for the copy", name);
    struct damage damage;
    struct error cause;
    progress_bar_init(&copies->bar, stream, !options->dump || !isatty(STDOUT_FILENO));
    bool read =
        replay(stream, profile, (struct onlooker){copy_record, copies, copies->dump || copies->redactor},
               &damage, &cause);
    progress_bar_hide(&copies->bar);
    if (!read) return fail(error, "%s %s", name, cause.message);
    damage_warn(&damage, PROGRAM, name);
    profile->damaged_files += !damage_is_none(&damage);
    AUTO_FREE char *shown = text_printable(name);
    if (options->check && !options->dump && !copies_to_stdout(options) && damage_is_none(&damage))
        printf("%s is whole: %" PRId64 " frame%s\n", shown, damage.frames, plural(damage.frames));
    return true;
}

static bool read_traces(const struct options *options, struct profile *profile, struct error *error) {
    struct redactor redactor;
    if (options->dump && copies_to_stdout(options))
        return fail(error, "--dump and --redact cannot share standard output; name a file for the copy");
    if (options->redact && !redactor_open(&redactor, options->redact, error)) return false;
    struct copies copies = {.dump = options->dump, .redactor = options->redact ? &redactor : NULL};
    bool worked = true;
    for (size_t i = 0; worked && i < options->traces.count; i++) {
        const char *path = options->traces.items[i];
        bool piped = !strcmp(path, "-");
        FILE *stream = piped ? stdin : fopen(path, "rb");
        worked = stream
                     ? read_stream(stream, piped ? "standard input" : path, options, &copies, profile, error)
                     : fail(error, "cannot open %s: %s; name a trace that cork-record wrote", path,
                            strerror(errno));
        if (stream && !piped) fclose(stream);
    }
    vec_each (mismatch, &profile->mismatches.keys) {
        AUTO_FREE char *warning = must_format("warning: %s", mismatch->bytes);
        if (worked && !options->check) say(PROGRAM, warning);
    }
    return options->redact ? redactor_close(&redactor, worked, error) : worked;
}

static struct advice_style style_for_stdout(const struct options *options) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM"), *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
#ifdef TIOCGWINSZ
    struct winsize size;
    if (!width && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size)) width = size.ws_col;
#endif
    bool colour =
        isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && !(terminal && !strcmp(terminal, "dumb"));
    return (struct advice_style){width >= NARROWEST ? (size_t)MIN(width, WIDEST) : USUAL_WIDTH,
                                 (size_t)options->limit, colour};
}

static bool write_outputs(const struct options *options, const struct report *report, struct error *error) {
    if (!options->dump && !options->check && !copies_to_stdout(options))
        advice_print(stdout, report, style_for_stdout(options));
    if (fflush(stdout))
        return fail(error, "cannot write to standard output: %s; send it somewhere else", strerror(errno));
    if (options->csv && !tables_write(options->csv, report, error)) return false;

    bool drawn = true;
    if (options->gnuplot && !charts_write(options->gnuplot, report, (size_t)options->limit, &drawn, error))
        return false;
    if (drawn) return true;
    AUTO_FREE char *advice = must_format("gnuplot is not installed, so only its scripts were written; "
                                         "install it and run: gnuplot %s/overview.gp",
                                         options->gnuplot);
    say(PROGRAM, advice);
    return true;
}

static bool analyse(const struct options *options, struct error *error) {
    struct profile profile = {.keeps_rows = options->csv != NULL};
    struct report report = {0};
    bool worked = read_traces(options, &profile, error) &&
                  report_init(&report, &profile, options->point, error) &&
                  (!options->csv || output_folder_create(options->csv, error)) &&
                  (!options->gnuplot || output_folder_create(options->gnuplot, error)) &&
                  write_outputs(options, &report, error);
    if (worked && options->check && profile.damaged_files)
        worked = fail(error, "the check failed; leave --check out for a report on what is left");
    report_deinit(&report);
    profile_deinit(&profile);
    return worked;
}

int main(int argc, char **argv) {
    (void)argc;
    signal(SIGXFSZ,
           SIG_IGN); /* a file that is too large is then an error like any other, and is cleaned up */
    struct error error;
    struct options options;
    int status = EXIT_SUCCESS;
    if (!options_init(&options, argv, &error))
        status = EXIT_USAGE;
    else if (options.help)
        options_print_help(stdout);
    else if (options.version)
        puts(PROGRAM " " CORK_VERSION);
    else if (!analyse(&options, &error))
        status = EXIT_FAILURE;

    options_deinit(&options);
    if (status) say(PROGRAM, error.message);
    return status;
}
