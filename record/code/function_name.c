#include "record/code/function_name.h"

#include <libiberty/demangle.h>
#include <string.h>

char *function_name_of(const char *symbol) {
    char *plain = must_copy(symbol);
    plain[strcspn(plain, "@")] = '\0';
    char *demangled = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI);
    if (demangled) {
        free(plain);
        return demangled;
    }
    static const char *const clones[] = {".cold",      ".part.", ".isra.",   ".constprop.",
                                         ".lto_priv.", ".llvm.", "._omp_fn."};
    for (size_t i = 0; i < COUNT_OF(clones); i++) {
        char *suffix = strstr(plain, clones[i]);
        if (suffix) *suffix = '\0';
    }
    return plain;
}

static bool ends_with_word(const char *name, size_t size, const char *wanted) {
    size_t before = size - MIN(strlen(wanted), size);
    return (!before || strchr(":#.", name[before - 1])) && size - before == strlen(wanted) &&
           !strncmp(name + before, wanted, size - before);
}

bool function_name_matches(const char *wanted, const char *name) {
    size_t size = strlen(name), bare = size;
    for (int depth = 0; bare && (depth || bare == size) && name[size - 1] == '>'; bare--)
        depth += (name[bare - 1] == '>') - (name[bare - 1] == '<');
    return ends_with_word(name, size, wanted) || ends_with_word(name, bare, wanted);
}
