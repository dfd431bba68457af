/* libdw loads debuginfod's client, and thirty libraries with it, before main runs. That takes longer than all
 * the rest of a start, and a search of the network would then hold the recording up. Nothing else in
 * cork-record loads a library, so this takes the place of the C library's function. */
#include <dlfcn.h>
#include <stddef.h>

void *dlopen(const char *file, int mode) {
    (void)file, (void)mode;
    return NULL;
}
