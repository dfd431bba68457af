#include "record/output.h"

#include "formats/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *with_pid(const char *pattern) {
    char *name = must_copy(pattern);
    for (char *mark; (mark = strstr(name, "%p"));) {
        AUTO_FREE char *earlier = name;
        name = must_format("%.*s%d%s", (int)(mark - earlier), earlier, getpid(), mark + 2);
    }
    return name;
}

bool output_open(struct output *output, const char *pattern, struct error *error) {
    *output = (struct output){.fd = -1, .name = with_pid(pattern)};
    struct stat status;
    bool exists = !stat(output->name, &status);
    bool is_descriptor = text_starts_with(output->name, "/dev/fd/") ||
                         text_starts_with(output->name, "/dev/std") ||
                         text_starts_with(output->name, "/proc/");
    if (exists && (!S_ISREG(status.st_mode) || is_descriptor)) {
        output->fd = open(output->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else if (!exists || !access(output->name, W_OK)) {
        output->path = exists ? realpath(output->name, NULL) : NULL;
        if (!output->path) output->path = must_copy(output->name);
        output->draft_path = must_format("%s.%d", output->path, getpid());
        output->fd = open(output->draft_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (output->fd >= 0) return true;
    return fail(error, "cannot write the trace to '%s': %s; %sname another file with -o", output->name,
                strerror(errno), errno == ENOENT ? "create its folder, or " : "");
}

void output_publish(struct output *output) {
    if (!output->draft_path) return;
    AUTO_FREE char *old = must_format("%s.old", output->path);
    if ((rename(output->path, old) && errno != ENOENT) || rename(output->draft_path, output->path)) {
        free(output->name);
        output->name = must_copy(output->draft_path);
    }
    free(output->draft_path);
    output->draft_path = NULL;
}

void output_close(struct output *output) {
    if (output->fd >= 0 && output->draft_path) unlink(output->draft_path);
    if (output->fd >= 0) close(output->fd);
    free(output->name);
    free(output->path);
    free(output->draft_path);
}
