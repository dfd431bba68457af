#include "analyze/server.h"

#include "formats/base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PROFILER "https://profiler.firefox.com"
#define PAGE_NAME "report.html"
#define TIMELINE_NAME "profile.json"
#ifdef __APPLE__
#define OPENER "open"
#else
#define OPENER "xdg-open"
#endif
enum { SECRET_BYTES = 16, IDLE_SECONDS = 30 };

extern char **environ;

/* Other users and any web page can reach the port, so the path is the password. */
struct site {
    char secret[2 * SECRET_BYTES + 1];
    struct served page;
    const struct served *timeline;
};

static bool choose_secret(struct site *site) {
    unsigned char bytes[SECRET_BYTES];
    FILE *random = fopen("/dev/urandom", "rb");
    if (!random) return false;
    bool is_read = fread(bytes, sizeof bytes, 1, random);
    fclose(random);
    for (size_t i = 0; is_read && i < SECRET_BYTES; i++) snprintf(site->secret + 2 * i, 3, "%02x", bytes[i]);
    return is_read;
}

/* What follows the secret, or "". How long it takes says nothing of where a guess went wrong. */
static const char *name_in(const struct site *site, const char *path) {
    size_t size = strlen(site->secret);
    if (strlen(path) < size + 2 || path[0] != '/' || path[size + 1] != '/') return "";
    int difference = 0;
    for (size_t i = 0; i < size; i++) difference |= path[i + 1] ^ site->secret[i];
    return difference ? "" : path + size + 2;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version, (void)upload, (void)upload_size, (void)state;
    const struct site *site = context;
    const char *name = name_in(site, path);
    bool is_page = !strcmp(name, PAGE_NAME), is_timeline = site->timeline && !strcmp(name, TIMELINE_NAME);
    bool is_read = !strcmp(method, "GET") || !strcmp(method, "HEAD"),
         is_preflight = is_timeline && !strcmp(method, "OPTIONS");
    unsigned status = !is_page && !is_timeline ? MHD_HTTP_NOT_FOUND
                      : is_read                ? MHD_HTTP_OK
                      : is_preflight           ? MHD_HTTP_NO_CONTENT
                                               : MHD_HTTP_METHOD_NOT_ALLOWED;
    struct served body = status != MHD_HTTP_OK ? (struct served){0} : is_page ? site->page : *site->timeline;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, body.bytes, MHD_RESPMEM_PERSISTENT);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED) MHD_add_response_header(response, "Allow", "GET, HEAD");
    if (status == MHD_HTTP_OK)
        MHD_add_response_header(response, "Content-Type",
                                is_page ? "text/html; charset=utf-8" : "application/json");
    if (is_timeline) MHD_add_response_header(response, "Access-Control-Allow-Origin", PROFILER);
    if (is_preflight) MHD_add_response_header(response, "Access-Control-Allow-Private-Network", "true");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* The browser gets a process group of its own, so that the Ctrl-C which stops the server does not close it.
 */
static void open_link(char *link) {
    const char *chosen = getenv("BROWSER");
    AUTO_FREE char *browser =
        chosen && *chosen ? must_format("%.*s", (int)strcspn(chosen, ":"), chosen) : must_copy(OPENER);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    pid_t child;
    posix_spawnp(&child, browser, &actions, &attributes, (char *[]){browser, link, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
}

static void show_links(const struct site *site, unsigned port) {
    AUTO_FREE char *page = must_format("http://127.0.0.1:%u/%s/" PAGE_NAME, port, site->secret);
    AUTO_FREE char *profiler = must_format(
        PROFILER "/from-url/http%%3A%%2F%%2F127.0.0.1%%3A%u%%2F%s%%2F" TIMELINE_NAME, port, site->secret);
    printf("\nReport:    %s\n", page);
    if (site->timeline)
        printf("Profile:   http://127.0.0.1:%u/%s/" TIMELINE_NAME "\nTimeline:  %s\n", port, site->secret,
               profiler);
    puts("Serving to this machine only. Press Ctrl-C to stop.");
    fflush(stdout);
    if (site->timeline) open_link(profiler);
    open_link(page);
}

bool server_run(struct served page, const struct served *timeline, struct error *error) {
    struct site site = {.page = page, .timeline = timeline};
    if (!choose_secret(&site))
        return fail(error, "--serve cannot read /dev/urandom; write a file with --html instead");
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    sigprocmask(SIG_BLOCK, &stops, &before);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, &site, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (daemon) {
        show_links(&site, MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
        sigwait(&stops, &(int){0});
        MHD_stop_daemon(daemon);
    } else {
        error_set(error, "--serve cannot listen on 127.0.0.1: %s; write a file with --html instead",
                  strerror(errno));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return daemon;
}
