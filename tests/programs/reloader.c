/* Loads each library in turn, runs it and unloads it, so that the next is likely to take its address. */
#include "spin.h"

#include <dlfcn.h>

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        int (*run)(int, char **) = library ? (int (*)(int, char **))dlsym(library, "main") : NULL;
        if (!run || run(2, (char *[]){argv[i], "0.4", NULL}) || dlclose(library)) return 1;
    }
}
