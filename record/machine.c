#include "record/machine.h"

#include <sched.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char *processor_name(void) {
    static char name[128];
    FILE *info = *name ? NULL : fopen("/proc/cpuinfo", "re");
    if (!info) return name;
    char line[256];
    while (fgets(line, sizeof line, info) && sscanf(line, "model name : %127[^\n]", name) != 1) {
    }
    fclose(info);
    return name;
}

void machine_write(struct trace_writer *writer) {
    struct utsname system = {0};
    uname(&system);
    cpu_set_t usable;
    long cpus =
        sched_getaffinity(0, sizeof usable, &usable) ? sysconf(_SC_NPROCESSORS_ONLN) : CPU_COUNT(&usable);
    TRACE_WRITE(writer, MACHINE, machine, system.nodename, system.release, system.machine, processor_name(),
                cpus, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}
