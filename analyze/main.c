/* cork-analyze: replays traces, and says what to optimise. */
#include "analyze/options.h"
#include "analyze/render/advice.h"
#include "analyze/render/charts.h"
#include "analyze/render/tables.h"
#include "analyze/replay.h"
#include "formats/base/output_file.h"
#include "formats/base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, USUAL_WIDTH = 80, NARROWEST = 40, WIDEST = 120 };

static void warn_of_damage(const char *name, struct damage damage) {
    AUTO_FREE char *gaps =
        must_format("warning: %s is damaged in %" PRId64 " place%s; the experiments there are left out", name,
                    damage.gaps, damage.gaps == 1 ? "" : "s");
    AUTO_FREE char *unfinished = must_format(
        "warning: %s is incomplete: it was cut short, or is still being recorded; this covers what is there",
        name);
    if (damage.gaps) say(PROGRAM, gaps);
    if (damage.unfinished) say(PROGRAM, unfinished);
}

static bool read_trace(const char *path, const struct options *options, struct profile *profile,
                       struct error *error) {
    bool piped = !strcmp(path, "-");
    const char *name = piped ? "standard input" : path;
    FILE *stream = piped ? stdin : fopen(path, "rb");
    if (!stream)
        return fail(error, "cannot open %s: %s; name a trace that cork-record wrote", name, strerror(errno));

    struct damage damage;
    struct error cause;
    bool read = replay(stream, profile, options->dump ? stdout : NULL, &damage, &cause);
    if (!piped) fclose(stream);
    if (!read) return fail(error, "%s %s", name, cause.message);
    warn_of_damage(name, damage);
    return true;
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
    if (!options->dump) advice_print(stdout, report, style_for_stdout(options));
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
    struct profile profile = {0};
    struct report report = {0};
    bool worked = true;
    vec_each (path, &options->traces) worked = worked && read_trace(*path, options, &profile, error);
    worked = worked && report_init(&report, &profile, options->point, error) &&
             (!options->csv || output_folder_create(options->csv, error)) &&
             (!options->gnuplot || output_folder_create(options->gnuplot, error)) &&
             write_outputs(options, &report, error);
    report_deinit(&report);
    profile_deinit(&profile);
    return worked;
}

int main(int argc, char **argv) {
    (void)argc;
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
