/* `wrp check` must fail what is wrong, say why, and go on. */
#include "conformance/unit/report.h"

#include <stdlib.h>

#define FAILING "conformance/unit/kernels/failing_workloads.c"

TEST(oracle, each_fault_fails_in_the_right_modes_for_the_right_reason) {
    static const char *const modes[] = {"reference", "eager", "cpu-replay", "cpu-loaded"};
    /* The first letter of each mode's status, and words from each failure. */
    static const char *const cases[][3] = {
        {"crashes", "fsss", "crash: Killed"},
        {"hangs", "fsss", "hang: stopped after 3 s"},
        {"exits_with_success", "fsss", "before it had finished"},
        {"writes_past_the_end", "fsss", "round 0: something wrote to the guard bytes after 'out'"},
        {"writes_before_the_start", "fsss", "the guard bytes before 'out'"},
        {"misses_its_known_answer", "fsss",
         "round 6: a known answer in 'out' is not met, i32[0] at byte 0: want 8, got 7"},
        {"counts_on_the_host", "ppff", "round 1: 'out', i32[3] at byte 12: want 1, got 0; 1 of 4 differ"},
        {"stores_an_address", "pfff", "differs from itself between two eager runs, round 0: 'out', u64[0]"},
        {"runs_away", "fsss", "want status 'ok', got 'runaway loop'"},
        {"passes_a_wrong_argument", "fsss", "argument 2 of kernel 'store' has 8 bytes"},
        {"saves_an_address", "pppf", "saved by another process, differs"},
        {"reads_past_the_end", "pfff", "round 0: 'out'"},
        {"reads_what_it_never_wrote", "pfff", "round 0: 'out'"},
        {"adds_a_host_count_to_poison", "ppff", "round 1: 'out'"},
        {"does_nothing", "fsss", "changes no memory"},
        {"reads_sort_scratch", "pfff", "round 0: 'out'"},
        {"copies_scratch_over_scratch", "pfff", "round 0: 'values', i32[4]"},
        {"changes_only_scratch", "fsss", "changes no memory"},
        {"differs_just_past_scratch", "ppff", "round 1: 'keys', i32[8]"},
        {"differs_in_rewritten_scratch", "ppff", "round 1: 'keys', i32[5]"},
        {"is_saved_when_it_must_not_be", "pppf", "saving must be refused"},
        {"cannot_be_saved_and_says_so", "ppps", ""},
        {"never_takes_a_branch", "pppp", ""},
        {"is_sound", "pppp", ""},
    };
    EXITS(1, "repeat: wrp check " FAILING " --only failing_workloads/hangs --modes reference",
          "$WRP check " FAILING " --modes reference,eager,cpu-replay,cpu-loaded --timeout 3 --json $T/r.json");
    json_t *report = read_report("r.json");
    cr_assert_eq(json_array_size(json_object_get(report, "results")), COUNT_OF(cases) * COUNT_OF(modes));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *workload = pool_format(&memory, "failing_workloads/%s", cases[i][0]);
        for (size_t k = 0; k < COUNT_OF(modes); k++) {
            const char *detail = text_of(find_row(report, workload, modes[k]), "detail");
            cr_assert_eq(*text_of(find_row(report, workload, modes[k]), "status"), cases[i][1][k], "%s, %s: %s",
                         workload, modes[k], detail);
            if (cases[i][1][k] == 'f') CONTAINS(detail, cases[i][2]);
        }
    }
    CONTAINS(text_of(find_row(report, "failing_workloads/never_takes_a_branch", "reference"), "detail"),
             "no round enters the body that starts with statement 2");
    json_decref(report);
}

TEST(oracle, a_run_that_checks_nothing_is_no_success) {
    EXITS(0, "1 passed, 0 failed, 0 skipped", "$WRP check " FAILING " --only '*/is_sound' --modes cpu-loaded");
    EXITS(1, "0 passed, 1 failed, 1 skipped", "$WRP check " FAILING " --only '*/crashes' --modes eager");
    EXITS(2, "nothing was checked", "$WRP check " FAILING " --only no/such");
    EXITS(2, "'cuda-eager' is not available", "CUDA_VISIBLE_DEVICES= $WRP check " FAILING " --modes cuda-eager");
    EXITS(2, "'warp-speed' is not available", "$WRP check " FAILING " --modes warp-speed");
    EXITS(2, "has no WRP_WORKLOAD", "$WRP check conformance/unit/kernels/basic.c");
    EXITS(2, "does not compile", "echo 'int x = ;' >$T/bad.c && $WRP check $T/bad.c");
    EXITS(2, "no case below", "$WRP check --corpus ci");
    EXITS(2, "needs the mode cpu-loaded", "$WRP check --corpus corpus --modes eager");
    EXITS(2, "cannot run 'no-such-cc'",
          "WRP_CC=no-such-cc WRP_CACHE_DIR=$T/cache $WRP check --corpus corpus --only '*/[ms]e*'");
    EXITS(1, "1 passed, 1 failed",
          "mkdir $T/c && cp -r " CORPUS "memory_ops $T/c && ln -s gone $T/c/case && $WRP check --corpus $T/c");
}

/* A skip does not fail `check`, so this is what says that none is needed. */
TEST(oracle, no_case_of_the_corpus_is_skipped_on_its_own_processor) {
#ifndef __x86_64__
    cr_skip_test("the corpus is compiled for x86-64");
#endif
    EXITS(0, " 0 failed, 0 skipped", "$WRP verify corpus");
}

/* Prints the first block of C in a document that holds the given word. */
#define EXAMPLE                                                                                                       \
    "awk '/^```c$/ {text = \"\"; inside = 1; next} /^```$/ && inside {inside = 0; if (text ~ /%s/) {printf \"%%s\", " \
    "text; exit}} inside {text = text $0 \"\\n\"}' %s"

TEST(oracle, the_examples_in_the_manual_work_as_written) {
    EXITS(0, getenv("WRP_MODEL") ? "7 passed, 0 failed, 4 skipped" : "4 passed, 0 failed, 7 skipped",
          EXAMPLE
          " >$T/example.c && test $(wc -l <$T/example.c) -lt 30 && CUDA_VISIBLE_DEVICES= $WRP check $T/example.c",
          "WRP_WORKLOAD", "README.md");
    EXITS(0, "", EXAMPLE " >$T/kernels.c", "WRP_KERNEL", "design/library.md");
    EXITS(0, "", EXAMPLE " >$T/main.c", "int main", "design/library.md");
    EXITS(0, "y = 6 12 18",
          "ln -s \"$PWD/engine\" \"$PWD/build\" $T && cd $T && cc -O2 -fPIC -Iengine/include -c kernels.c && "
          "cc -Iengine/include main.c build/lib/libwrp.a -lm -o main && ./main && build/bin/wrp validate --strict "
          "saxpy && "
          "cc -Iengine/include main.c -Lbuild/lib -lwrp -o main && LD_LIBRARY_PATH=build/lib ./main");
}

TEST(oracle, the_library_needs_only_libc_and_exports_only_the_public_api) {
    EXITS(1, "", "readelf -d build/lib/libwrp.so | grep NEEDED | grep -v -e 'lib[cm].so' -e ld-linux");
    EXITS(0, "",
          "nm -D --defined-only build/lib/libwrp.so | cut -d' ' -f3 | sort >$T/exported && "
          "tr '\\n' ' ' <engine/include/wrp.h | grep -oP 'WRP_API [^(;#]*\\b\\Kwrp_\\w+(?=\\()' | sort | diff - "
          "$T/exported");
}
