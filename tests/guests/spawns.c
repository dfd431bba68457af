/* Starts programs in every other way. */
#include "guest.h"

#include <spawn.h>

int main(int argc, char **argv) {
    if (argc > 1) {
        work(40);
        return (int)strlen(argv[1]);
    }
    get_company();
    pid_t child = vfork(); /* NOLINT(*.vfork) */
    if (!child) {
        execl(argv[0], argv[0], "a", (char *)NULL);
        _exit(99);
    }
    SHOW(status_of(child));
    SHOW(posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "bb", NULL}, environ));
    SHOW(status_of(child));
    SHOW(posix_spawnp(&child, "no such program", NULL, NULL, argv, environ));
    setenv("SELF", argv[0], 1);
    SHOW(system("\"$SELF\" ccc"));                        /* NOLINT(cert-env33-c) */
    FILE *output = popen("\"$SELF\" dddd; echo $?", "r"); /* NOLINT(cert-env33-c) */
    SHOW(fgetc(output));
    SHOW(pclose(output));
    work(100);
}
