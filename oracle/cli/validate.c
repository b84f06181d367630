#include "oracle/cli/limit_options.h"
#include "oracle/support/text.h"

/* Returns the file's exit status. Its verdict goes into `rows`, or if that is NULL, is printed. */
static int validate_file(pool *memory, const char *path, const wrp_limits *limits, bool strict, json_t *rows) {
    wrp_file *file;
    wrp_error err = {0};
    wrp_status status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path, .limits = limits), &file, &err);
    if (status == WRP_OK) status = wrp_file_check_races(file, &err);
    size_t warning_count = file ? wrp_file_warning_count(file) : 0;
    int exit_status = strict && warning_count ? EXIT_CHECK_FAILED : exit_status_of(status);
    const char *detail = status != WRP_OK ? with_limit_advice(&err)
                         : exit_status    ? "it has warnings, and --strict was given"
                                          : "";

    json_t *warnings = json_array();
    for (size_t i = 0; i < warning_count; i++) {
        json_array_append_new(warnings, json_text(wrp_file_warning(file, i)));
        if (!rows) printf("%s: warning: %s\n", printable(memory, path), printable(memory, wrp_file_warning(file, i)));
    }
    wrp_file_release(file);
    if (rows)
        json_array_append_new(rows, json_pack("{so ss ss so sO}", "file", json_text(path), "status",
                                              exit_status ? "fail" : "pass", "cause", wrp_status_name(status), "detail",
                                              json_text(detail), "warnings", warnings));
    else if (exit_status)
        complain(exit_status, "%s: %s", path, detail);
    else
        printf("%s: valid\n", printable(memory, path));
    json_decref(warnings);
    return exit_status;
}

static int validate(pool *memory, int argc, char **argv) {
    enum {
        JSON = 'j',
        STRICT = 's'
    };
    static const struct option options[] = {
        {"json", no_argument, NULL, JSON}, {"strict", no_argument, NULL, STRICT}, {0}};
    LIST(const char *) paths = {0};
    bool json = false, strict = false;
    wrp_limits limits = {.struct_size = sizeof limits};
    for (int option; (option = next_option_or_limit(&validate_verb, argc, argv, options, &limits)) != -1;) {
        if (option == OPERAND) *APPEND(memory, paths) = optarg;
        json |= option == JSON;
        strict |= option == STRICT;
    }
    if (!paths.count) usage_error(&validate_verb, "validate needs a file");

    json_t *rows = json ? json_array() : NULL;
    int worst = EXIT_HELD;
    EACH (path, paths) {
        int status = validate_file(memory, *path, &limits, strict, rows);
        if (status > worst) worst = status;
    }
    json_t *report = json ? json_pack("{so}", "results", rows) : NULL;
    if (json) print_json(report);
    json_decref(report);
    return worst;
}

const verb validate_verb = {
    "validate", "check captures without running any of their code",
    "Usage: wrp validate FILE... [--json] [--strict] [LIMIT...]\n\n"
    "Checks each capture and its modules, as data. It exits 1 if any is refused, or has a race.\n\n"
    "  --json    print the results as JSON\n"
    "  --strict  make warnings fail\n",
    validate};
