#include "formats/base/output_file.h"

#include "formats/base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_is_stream(const char *path, FILE *stream) {
    struct stat a, b;
    return strcmp(path, "/dev/null") != 0 && !fstat(fileno(stream), &a) && !stat(path, &b) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool output_folder_create(const char *folder, struct error *error) {
    AUTO_FREE char *path = must_format("%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) && errno != EEXIST) break;
        *slash = '/';
    }
    AUTO_FREE char *inside = must_format("%s/.", folder);
    if (strlen(path) > strlen(folder) && !access(inside, W_OK)) return true;
    return fail(error, "cannot write to the folder '%s': %s; name another", folder, strerror(errno));
}

static void release(struct output_file *file, bool remove_draft) {
    if (remove_draft && file->draft_path) unlink(file->draft_path);
    free(file->path);
    free(file->draft_path);
}

static bool give_up(struct output_file *file, struct error *error) {
    error_set(error, "cannot write '%s': %s; make room or name another place", file->path, strerror(errno));
    release(file, true);
    return false;
}

bool output_file_open_path(struct output_file *file, const char *path, struct error *error) {
    *file = (struct output_file){.path = must_copy(path)};
    struct stat status;
    const char *name = path_base_name(path);
    bool is_stream = text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/");
    if (!is_stream && (stat(path, &status) || S_ISREG(status.st_mode)))
        file->draft_path = must_format("%.*s.cork-%ld-%.64s", (int)(name - path), path, (long)getpid(), name);
    if (file->draft_path) unlink(file->draft_path);
    /* Opened again by name, standard output would be emptied even under >>, and fail if it is a socket. */
    file->stream = file->draft_path               ? fopen(file->draft_path, "wbx")
                   : !strcmp(path, "/dev/stdout") ? fdopen(dup(STDOUT_FILENO), "wb")
                                                  : fopen(path, is_stream ? "ab" : "wb");
    return file->stream || give_up(file, error);
}

bool output_file_open(struct output_file *file, const char *folder, const char *name, struct error *error) {
    AUTO_FREE char *path = must_format("%s/%s", folder, name);
    return output_file_open_path(file, path, error);
}

bool output_file_commit(struct output_file *file, struct error *error) {
    bool written = !ferror(file->stream);
    bool closed = !fclose(file->stream);
    if (!written || !closed || (file->draft_path && rename(file->draft_path, file->path)))
        return give_up(file, error);
    release(file, false);
    return true;
}

void output_file_discard(struct output_file *file) {
    fclose(file->stream);
    release(file, true);
}
