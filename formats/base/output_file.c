#include "formats/base/output_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static bool finish(struct output_file *file, bool worked, struct error *error) {
    if (!worked) {
        error_set(error, "cannot write '%s': %s; make room or name another folder", file->path,
                  strerror(errno));
        unlink(file->draft_path);
    }
    free(file->path);
    free(file->draft_path);
    return worked;
}

bool output_file_open(struct output_file *file, const char *folder, const char *name, struct error *error) {
    file->path = must_format("%s/%s", folder, name);
    file->draft_path = must_format("%s/.%s.%ld", folder, name, (long)getpid());
    file->stream = fopen(file->draft_path, "w");
    return file->stream || finish(file, false, error);
}

bool output_file_commit(struct output_file *file, struct error *error) {
    bool written = !ferror(file->stream);
    bool closed = !fclose(file->stream);
    return finish(file, written && closed && !rename(file->draft_path, file->path), error);
}
