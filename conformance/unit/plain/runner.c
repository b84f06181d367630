#include "conformance/unit/plain/runner.h"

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

static void run_test(const void *input) {
    ((const test *)input)->body();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's hook, which makes a race end its test.
__attribute__((visibility("default"))) const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "halt_on_error=1";
}
// NOLINTEND(bugprone-reserved-identifier)

int main(void) {
    size_t counts[VERDICT_KINDS] = {0};
    EACH (each, tests) {
        outcome result = isolate(&runner_memory, run_test, each, TIMEOUT_SECONDS);
        counts[result.verdict]++;
        if (result.verdict != VERDICT_PASS) printf("%s: %s\n", each->name, result.detail);
    }
    printf("tsan: %zu passed, %zu failed, %zu skipped\n", counts[VERDICT_PASS], counts[VERDICT_FAIL],
           counts[VERDICT_SKIP]);
    return counts[VERDICT_FAIL] || !counts[VERDICT_PASS];
}
