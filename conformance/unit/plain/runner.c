/* Usage: PROGRAM [RESULTS.json [PATTERN]] */
#include "conformance/unit/plain/runner.h"

#include "oracle/support/text.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TIMEOUT_SECONDS = 120
};

typedef struct test {
    const char *name;
    void (*body)(void);
} test;

static pool runner_memory;
static LIST(test) tests;

void add_test(const char *name, void (*body)(void)) {
    *APPEND(&runner_memory, tests) = (test){name, body};
}

void fail_assertion(const char *file, int line, const char *condition, const char *format, ...) {
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    job_fail("%s:%d: %s: %s", file, line, condition, message);
}

static void run_test(const void *input) {
    ((const test *)input)->body();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's hook, which makes a race end its test.
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "halt_on_error=1";
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int argc, char **argv) {
    static const char *const statuses[] = {[VERDICT_FAIL] = "fail", [VERDICT_PASS] = "pass", [VERDICT_SKIP] = "skip"};
    size_t counts[VERDICT_KINDS] = {0};
    json_t *rows = json_array(), *report = json_pack("{so}", "tests", rows);
    EACH (each, tests) {
        if (argc > 2 && fnmatch(argv[2], each->name, 0) != 0) continue;
        outcome result = isolate(&runner_memory, run_test, each, TIMEOUT_SECONDS);
        counts[result.verdict]++;
        if (result.verdict != VERDICT_PASS) printf("%s %s: %s\n", statuses[result.verdict], each->name, result.detail);
        json_array_append_new(rows, json_pack("{ss ss so}", "test", each->name, "status", statuses[result.verdict],
                                              "detail", json_text(result.detail)));
    }
    printf("%zu passed, %zu failed, %zu skipped\n", counts[VERDICT_PASS], counts[VERDICT_FAIL], counts[VERDICT_SKIP]);
    bool written = argc < 2 || json_dump_file(report, argv[1], JSON_INDENT(1)) == 0;
    if (!written) perror(argv[1]);
    json_decref(report);
    return !written ? 2 : counts[VERDICT_FAIL] || !counts[VERDICT_PASS];
}
