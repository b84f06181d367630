#include "oracle/cli/cli.h"

#include "oracle/support/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_complaint(const char *format, va_list args) {
    char text[4096];
    pool memory = {0};
    vsnprintf(text, sizeof text, format, args);
    fflush(stdout);
    fprintf(stderr, "wrp: %s\n", printable(&memory, text));
    pool_free(&memory);
}

int complain(int exit_status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    print_complaint(format, args);
    va_end(args);
    return exit_status;
}

void print_warning(void *path, const char *warning) {
    complain(EXIT_HELD, "%s: warning: %s", (const char *)path, warning);
}

void print_json(const json_t *report) {
    write_json(stdout, report, 0);
    putchar('\n');
}

void usage_error(const verb *current, const char *format, ...) {
    va_list args;
    va_start(args, format);
    print_complaint(format, args);
    va_end(args);
    fprintf(stderr, "Try 'wrp %s --help'.\n", current->name);
    exit(EXIT_COULD_NOT_RUN);
}

int next_option(const verb *current, int argc, char **argv, const struct option *options) {
    static bool options_ended;
    opterr = 0;
    int at = optind, option = options_ended ? -1 : getopt_long(argc, argv, "-:", options, NULL);
    if (option == -1 && optind < argc) {
        options_ended = true; /* by "--" */
        optarg = argv[optind++];
        return OPERAND;
    }
    if (option == '?' && (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0)) {
        fputs(current->help, stdout);
        exit(EXIT_HELD);
    }
    if (option == '?')
        usage_error(current, "unknown option '%s'%s", argv[at],
                    argv[at][1] == '-' ? "" : "; put -- before a path that starts with '-'");
    if (option == ':') usage_error(current, "'%s' needs a value", argv[at]);
    return option;
}

uint64_t count_argument(const verb *current, const char *option, const char *text, uint64_t least, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
        usage_error(current, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least, most,
                    text);
    return value;
}

int exit_status_of(wrp_status status) {
    if (status == WRP_OK) return EXIT_HELD;
    bool could_not_run = status == WRP_NOT_FOUND || status == WRP_UNAVAILABLE || status == WRP_IO_FAILED ||
                         status == WRP_NO_MEMORY || status == WRP_INVALID_ARGUMENT;
    return could_not_run ? EXIT_COULD_NOT_RUN : EXIT_CHECK_FAILED;
}

const char *json_argument(const verb *current, const char *path) {
    const char *dot = strrchr(path, '.');
    /* The other verbs' --json takes no path, so this is an easy slip. */
    if (dot && strcmp(dot, ".c") == 0)
        usage_error(current, "--json takes the path to write, and '%s' is a C file", path);
    /* A run that ends early must not leave an earlier one's results. */
    if (truncate(path, 0) != 0 && errno != ENOENT && errno != EINVAL)
        usage_error(current, "cannot write '%s': %s", path, strerror(errno));
    return path;
}

static int status_of_results(const results *all, bool must_run_all) {
    if (all->could_not_run && !(must_run_all && all->counts[VERDICT_FAIL])) return EXIT_COULD_NOT_RUN;
    if (all->counts[VERDICT_FAIL]) return EXIT_CHECK_FAILED;
    if (must_run_all && all->counts[VERDICT_SKIP]) return EXIT_COULD_NOT_RUN;
    if (all->is_empty_shard)
        return complain(EXIT_HELD, "the run has fewer workloads than shards, and this one has none");
    return all->counts[VERDICT_PASS] ? EXIT_HELD : complain(EXIT_COULD_NOT_RUN, "nothing was checked");
}

int report_campaign(const campaign *plan, results *all, const char *json_path, bool must_run_all) {
    bool is_open = !json_path || results_open_json(all, json_path);
    int status = EXIT_COULD_NOT_RUN;
    if (is_open) {
        run_campaign(plan, all);
        results_print_summary(all);
        status = status_of_results(all, must_run_all);
        json_object_set_new(all->more, "exit_status", json_integer(status));
    }
    if (!results_close(all) || !is_open)
        return complain(EXIT_COULD_NOT_RUN, "cannot write '%s': %s", json_path, strerror(errno));
    return status;
}
