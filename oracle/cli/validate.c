#include "oracle/cli/cli.h"
#include "oracle/support/text.h"

/* Returns the file's exit status. Its verdict goes into `rows`, or if that is NULL, is printed. */
static int validate_file(pool *memory, const char *path, bool strict, json_t *rows) {
    wrp_file *file;
    wrp_error err = {0};
    wrp_status status = wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path), &file, &err);
    size_t warning_count = file ? wrp_file_warning_count(file) : 0;
    int exit_status = strict && warning_count ? EXIT_CHECK_FAILED : exit_status_of(status);
    const char *detail = status != WRP_OK ? err.message : exit_status ? "it has warnings, and --strict was given" : "";

    json_t *warnings = json_array();
    for (size_t i = 0; i < warning_count; i++) {
        json_array_append_new(warnings, json_text(wrp_file_warning(file, i)));
        if (!rows) printf("%s: warning: %s\n", printable(memory, path), wrp_file_warning(file, i));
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
    for (int option; (option = next_option(&validate_verb, argc, argv, options)) != -1;) {
        if (option == OPERAND) *APPEND(memory, paths) = optarg;
        json |= option == JSON;
        strict |= option == STRICT;
    }
    if (!paths.count) usage_error(&validate_verb, "validate needs a file");

    json_t *rows = json ? json_array() : NULL;
    int worst = EXIT_HELD;
    EACH (path, paths) {
        int status = validate_file(memory, *path, strict, rows);
        if (status > worst) worst = status;
    }
    json_t *report = json ? json_pack("{so}", "results", rows) : NULL;
    if (report && json_dumpf(report, stdout, JSON_INDENT(1) | JSON_ENSURE_ASCII) == 0) putchar('\n');
    json_decref(report);
    return worst;
}

const verb validate_verb = {"validate", "check captures without running any of their code",
                            "Usage: wrp validate FILE... [--json] [--strict]\n\n"
                            "Checks each capture and its modules, as data. It exits 1 if any is refused.\n\n"
                            "  --json    print the results as JSON\n"
                            "  --strict  make warnings fail\n",
                            validate};
