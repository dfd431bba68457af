#include "analyze/options.h"

#include "formats/base/arguments.h"

#include <string.h>

enum { CSV, GNUPLOT, DUMP, CHECK, REDACT, POINT, LIMIT, HELP, VERSION };

static const struct option_spec specs[] = {
    [CSV] = {"csv", 0, "DIR", "write the report as CSV tables"},
    [GNUPLOT] = {"gnuplot", 0, "DIR", "write charts, and the gnuplot scripts that draw them"},
    [DUMP] = {"dump", 0, NULL, "print every event as a JSON line, in place of the report"},
    [CHECK] = {"check", 0, NULL, "only verify the trace; exit 1 if it is not whole"},
    [REDACT] = {"redact", 0, "FILE", "write a copy with no source, arguments or folders"},
    [POINT] = {"point", 0, "NAME", "report on this point only"},
    [LIMIT] = {"limit", 0, "N", "show N targets for each point (as many as fit a screen)"},
    [HELP] = {"help", 'h', NULL, "show this help"},
    [VERSION] = {"version", 0, NULL, "show the version"},
};

static bool accept(void *context, size_t index, const char *value, struct error *error) {
    struct options *options = context;
    switch (index) {
    case CSV: options->csv = value; return true;
    case GNUPLOT: options->gnuplot = value; return true;
    case DUMP: options->dump = true; return true;
    case CHECK: options->check = true; return true;
    case REDACT: options->redact = strcmp(value, "-") != 0 ? value : "/dev/stdout"; return true;
    case POINT: options->point = value; return true;
    case LIMIT: return parse_integer(value, 1, 1000000, &options->limit, error);
    case HELP: options->help = true; return true;
    default: options->version = true; return true;
    }
}

static const struct command_line command_line = {PROGRAM, specs, COUNT_OF(specs), false, accept};

bool options_init(struct options *options, char **argv, struct error *error) {
    *options = (struct options){0};
    if (!command_line_parse(&command_line, argv, options, &options->traces, error)) return false;
    return options->traces.count || options->help || options->version ||
           fail(error, "no trace to analyse; run it as: " PROGRAM " trace.zst");
}

void options_deinit(struct options *options) {
    vec_deinit(&options->traces);
}

void options_print_help(FILE *out) {
    fputs("Usage: " PROGRAM " [OPTION...] TRACE...\n"
          "Says what to optimise, from traces that cork-record wrote. Several traces are\n"
          "pooled, and - is standard input.\n\n",
          out);
    command_line_print_options(&command_line, out);
    fputs("\nExits 0 if it could report, 1 if it could not or --check failed, and 2 for bad\nusage.\n", out);
}
