#include "record/shm_owner.h"

#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool kernel_trusts_counter(void) {
    char name[16] = "";
    FILE *source = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!source) return false;
    bool trusted = fgets(name, sizeof name, source) && !strcmp(name, "tsc\n");
    fclose(source);
    return trusted;
}

/* Reads both clocks at nearly one instant: the tightest of a few tries. */
static int64_t ticks_at(int64_t *monotonic) {
    int64_t ticks = 0, tightest = INT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        int64_t before = shm_ticks(), now = shm_read_clock(CLOCK_MONOTONIC), spread = shm_ticks() - before;
        if (spread >= tightest) continue;
        tightest = spread;
        ticks = before + spread / 2;
        *monotonic = now;
    }
    return ticks;
}

static struct shm_clock calibrate_clock(void) {
    if (!kernel_trusts_counter()) return (struct shm_clock){.origin = shm_read_clock(CLOCK_MONOTONIC)};
    int64_t start = 0, end = 0, origin = ticks_at(&start);
    nanosleep(&(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    double ticks = (double)(ticks_at(&end) - origin);
    return (struct shm_clock){origin, (int64_t)((double)(end - start) / ticks * 0x1p32)};
}

static bool choose_sampler(struct shm_owner *owner, const char *wanted, struct error *error) {
    owner->sampler = "timer";
    if (!strcmp(wanted, "timer")) return true;
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = MILLISECOND,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    owner->perf_fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (owner->perf_fd >= 0)
        owner->sampler = "perf";
    else
        owner->perf_errno = errno;
    if (owner->perf_fd >= 0 || strcmp(wanted, "perf") != 0) return true;
    return fail(error, "perf events are refused here: %s; use --sampler timer", strerror(owner->perf_errno));
}

/* Any other pipe with no name was made inside the tree. */
static void list_outside_pipes(struct shm *shm) {
    glob_t fds = {0};
    glob("/proc/self/fd/*", 0, NULL, &fds);
    for (size_t i = 0, count = 0; i < fds.gl_pathc && count < SHM_OUTSIDE_PIPES; i++) {
        struct stat status;
        if (!stat(fds.gl_pathv[i], &status) && S_ISFIFO(status.st_mode))
            shm->outside_pipes[count++] = status.st_ino;
    }
    globfree(&fds);
}

static bool list_processes(struct shm *shm, const text_vec *globs, struct error *error) {
    char *end = shm->process_globs;
    vec_each (glob, globs) {
        if (strlen(*glob) + 2 > (size_t)(shm->process_globs + SHM_GLOB_BYTES - end))
            return fail(error, "--processes has over %d bytes of globs; use fewer, with wildcards",
                        SHM_GLOB_BYTES);
        end = stpcpy(end, *glob) + 1;
    }
    return true;
}

/* It has no name, so nothing is left behind however Cork ends. Agents open it through this process's /proc.
 */
bool shm_owner_init(struct shm_owner *owner, const struct options *options, struct error *error) {
    *owner = (struct shm_owner){.perf_fd = -1, .fd = -1};
    if (!choose_sampler(owner, options->sampler, error)) return false;

    owner->fd = memfd_create("cork", MFD_CLOEXEC);
    struct shm *shm = MAP_FAILED;
    if (owner->fd >= 0 && !fchmod(owner->fd, S_IRUSR | S_IWUSR) && !ftruncate(owner->fd, sizeof *shm))
        shm = mmap(NULL, sizeof *shm, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, owner->fd, 0);
    if (shm == MAP_FAILED)
        return fail(
            error,
            "cannot reserve %zu MiB of address space for shared memory: %s; raise ulimit -v and ulimit -f",
            sizeof *shm >> 20, strerror(errno));

    owner->shm = shm;
    shm->clock = owner->clock = calibrate_clock();
    shm->sample_period = options->interval;
    shm->recorder_pid = getpid();
    shm->sampler = owner->perf_fd >= 0 ? SHM_SAMPLER_PERF : SHM_SAMPLER_TIMER;
    shm->magic = SHM_MAGIC;
    list_outside_pipes(shm);
    return list_processes(shm, &options->processes, error);
}

void shm_owner_deinit(struct shm_owner *owner) {
    if (owner->shm) {
        owner->shm->closed = true;
        munmap(owner->shm, sizeof *owner->shm);
    }
    if (owner->fd >= 0) close(owner->fd);
    if (owner->perf_fd >= 0) close(owner->perf_fd);
}
