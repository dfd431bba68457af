/* Runs itself again and again with environments of its own making, and works only in the last. */
#include "guest.h"

int main(int argc, char **argv) {
    for (char **entry = environ; argc > 1 && *entry; entry++) puts(*entry);
    SHOW(argc);
    if (argc == 1)
        execle(argv[0], argv[0], "2", (char *)NULL, (char *[]){"A=1", "LD_PRELOAD=libm.so.6", NULL});
    if (argc == 2) execlp(argv[0], argv[0], "2", "3", (char *)NULL);
    if (argc == 3)
        fexecve(open(argv[0], O_RDONLY), (char *[]){argv[0], "2", "3", "4", NULL},
                (char *[]){"ASAN_OPTIONS=", NULL});
    if (argc == 4 && !clearenv()) execv(argv[0], (char *[]){argv[0], "2", "3", "4", "5", NULL});
    work(200);
}
