/* Runs of generated workloads: their count, shards and coverage, and what becomes of a failure. */
#include "conformance/unit/report.h"

#define GENERATE "$WRP check --failures $T/failures "
/* The names of a report's rows, one to a line. */
#define ROWS_OF "sed -n 's/^   \"workload\": //p'"

TEST(generate, a_run_is_exactly_its_count_and_the_same_on_any_number_of_cores) {
    EXITS(0, "46 passed, 0 failed, 0 skipped",
          GENERATE "--seed 7 --count 23 --modes reference,eager --jobs 1 --json $T/a.json");
    EXITS(0, "23 generated workloads",
          GENERATE "--seed 0x7 --count 23 --modes reference,eager --jobs 5 --json $T/b.json");
    EXITS(0, "23\n", "cmp $T/a.json $T/b.json && " ROWS_OF " $T/a.json | sort -u | wc -l");
    EXITS(0, "46\n",
          GENERATE "--seed 8 --count 23 --modes reference --json $T/c.json >$T/log && " ROWS_OF
                   " $T/[ac].json | sort -u | wc -l");

    json_t *report = read_report("a.json"), *last = json_array_get(json_object_get(report, "results"), 45);
    EXITS(0, text_of(last, "workload"), "$WRP %s --json $T/d.json && cat $T/d.json",
          text_of(last, "command") + strlen("wrp "));
    json_decref(report);
}

/* A long run would otherwise fill the memory. */
TEST(generate, the_processes_that_are_kept_leak_nothing) {
#ifndef __SANITIZE_ADDRESS__
    cr_skip_test("it needs a sanitizer");
#endif
    EXITS(0, "0 failed",
          GENERATE
          "--seed 1 --count 30 --modes reference,eager,cpu-replay,cpu-loaded 2>$T/errors && ! grep Leak $T/errors");
}

TEST(generate, shards_counted_from_0_or_from_1_make_up_the_run) {
#define MIXED                                                                                                      \
    GENERATE "conformance/workloads/backward.c --corpus corpus/warp-1.15.0/ --count 11 --modes cpu-loaded --only " \
             "'*/[0be]*'"
    EXITS(0, "", MIXED " --json $T/all.json >$T/log && " ROWS_OF " $T/all.json | sort >$T/all");
    EXITS(0, "", "grep -q backward/ $T/all && grep -q corpus/ $T/all && test $(grep -c generated/ $T/all) = 11");
    for (int first = 0; first < 2; first++)
        EXITS(0, "",
              "for i in $(seq %d %d); do " MIXED " --shard $i/3 --json $T/part.$i || exit; done >$T/log && " ROWS_OF
              " $T/part.* | sort | cmp - $T/all && rm $T/part.*",
              first, first + 2);
    EXITS(0, "this one has none", GENERATE "--count 2 --shard 2/3 --modes eager");
    EXITS(2, "nothing was checked", GENERATE "--count 2 --only none --shard 1/2 --modes eager");
}

TEST(generate, files_of_one_name_get_rows_of_their_own) {
    EXITS(
        0, "b/found/slice_of_an_empty_view",
        "mkdir $T/a $T/b && cp conformance/workloads/found.c conformance/workloads/common.h $T/a && cp $T/a/* $T/b && "
        "cp $T/a/found.c \"$T/a/$(printf 'caf\\351').c\" && $WRP check $T/[ab]/*.c --modes cpu-loaded --save $T/cases");
}

TEST(generate, refuses_what_makes_no_run) {
    static const char *const cases[][2] = {{"--count 0", "--count takes a whole number from 1"},
                                           {"--count 1e3", "not '1e3'"},
                                           {"--seed -1", "not '-1'"},
                                           {"--seed 0x", "not '0x'"},
                                           {"--seed 18446744073709551616", "--seed takes"},
                                           {"--count 5 --shard 4/3", "from 0 to 3"},
                                           {"--count 5 --shard 0/0", "the N of --shard"},
                                           {"--count 5 --shard 3", "takes I/N"},
                                           {"--count 5 --jobs 0", "--jobs takes"},
                                           {"--count 1 --json /no/such/r.json", "cannot write '/no/such/r.json'"},
                                           {"--count 1 --modes eager --json /dev/full", "cannot write '/dev/full'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) EXITS(2, cases[i][1], GENERATE "%s", cases[i][0]);
    EXITS(2, "cannot run 'no-such-cc'", "WRP_CC=no-such-cc WRP_CACHE_DIR=$T/cache " GENERATE "--count 3 --modes eager");
}

TEST(generate, a_batch_compares_every_operation_and_feature_and_hundreds_of_kernels) {
    EXITS(0, "different kernels", GENERATE "--seed 0 --count 600 --modes cpu-replay --json $T/r.json");
    json_t *report = read_report("r.json"), *coverage = json_object_get(report, "coverage"), *by_mode;
    const char *name;
    cr_assert_eq(json_object_size(json_object_get(coverage, "operations")), 24);
    json_object_foreach (json_object_get(coverage, "operations"), name, by_mode)
        cr_assert_gt(number_of(by_mode, "cpu-replay"), 0, "%s", name);
    json_object_foreach (json_object_get(coverage, "features"), name, by_mode)
        if (!strstr("load_from_memory damaged_files saved_after_a_launch saved_on_the_cpu", name))
            cr_assert_geq(number_of(by_mode, "cpu-replay"), 10, "%s", name);
    cr_assert_geq(number_of(json_object_get(coverage, "kernels"), "cpu-replay"), 200);
    json_decref(report);
}

TEST(generate, coverage_counts_only_what_reaches_a_comparison) {
    static const char source[] =
        "WRP_WORKLOAD(w) {\n"
        "    wrp_view x = wrp_case_input(t, \"x\", WRP_I32, 8), y = wrp_case_output(t, \"y\", WRP_I32, 8);\n"
        "    wrp_view never = wrp_case_range(t, wrp_case_input(t, \"never\", WRP_I32, 1), 0, 0);\n"
        "    WRP_CALL(t, scan, .dst = y, .src = x);\n"
        "    wrp_case_fill(t, y, \"abcd\", 4);\n"
        "    wrp_case_fill_byte(t, never, 0);\n"
        "    WRP_IF (t, never) wrp_case_copy(t, y, x);\n"
        "    wrp_case_alloc(t, \"unspecified\", WRP_I32, 4, WRP_ALLOC_UNINITIALIZED);\n"
        "}\n"
        "WRP_WORKLOAD(fails) {\n"
        "    static int32_t calls;\n"
        "    wrp_case_write(t, wrp_case_output(t, \"y\", WRP_I32, 1), &(int32_t){calls++}, 4);\n"
        "}\n";
    put_file(in_scratch("w.c"), (wrp_bytes){source, sizeof source - 1});
    EXITS(1, "2 workloads", "$WRP check $T/w.c --coverage --modes eager,cpu-replay --json $T/r.json");
    json_t *report = read_report("r.json"), *by_mode;
    const char *name;
    json_object_foreach (json_object_get(json_object_get(report, "coverage"), "operations"), name, by_mode) {
        cr_assert_eq(number_of(by_mode, "eager"), !strcmp(name, "fill") || !strcmp(name, "write"), "%s", name);
        cr_assert_eq(number_of(by_mode, "cpu-replay"), !strcmp(name, "fill"), "%s", name);
    }
    json_decref(report);
}

TEST(generate, progress_shows_on_a_terminal_alone) {
    EXITS(0, "1 of 3 workloads, 0 failed", "script -qec '" GENERATE "--count 3 --modes eager' /dev/null </dev/null");
    EXITS(1, "", GENERATE "--count 3 --modes eager 2>&1 | grep 'of 3 workloads'");
}

/* For a test that compiles all of the generator's kernels anew, which is slow at -O2. */
static void compile_without_optimising(void) {
    EXITS(0, "", "printf '#!/bin/sh\\nexec cc \"$@\" -O0\\n' >$T/cc && chmod +x $T/cc");
    setenv("WRP_CC", in_scratch("cc"), true);
}

/* Every input and answer of one run must be in the other. */
TEST(generate, a_workload_written_as_c_is_the_same_workload) {
#define DIGESTS(folder) \
    "(cd $T/" folder    \
    " && find . -name '*.bin' | xargs md5sum | sed -E 's|  .*(0x[0-9a-f]*).*/(r[0-9]*_[a-z]*).*| \\1 \\2|' | sort)"
    EXITS(0, "", GENERATE "--seed 5 --count 16 --write-c \"$T/as c\"");
    EXITS(0, " 0 failed", GENERATE "--seed 5 --count 16 --modes cpu-loaded --save $T/b");
    compile_without_optimising();
    EXITS(0, " 0 failed", "$WRP check \"$T/as c/generated.c\" --modes cpu-loaded --save $T/a");
    EXITS(0, "", DIGESTS("a") " >$T/list && test $(wc -l <$T/list) -gt 300 && " DIGESTS("b") " | cmp - $T/list");
    EXITS(2, "File exists", GENERATE "--count 1 --write-c \"$T/as c\"");
}

TEST(generate, a_seed_changes_the_random_inputs_of_a_file) {
#define SAVE_WITH(seed)                                                                                       \
    "$WRP check conformance/workloads/launch.c --only '*/scalars_differ*' --modes cpu-loaded --save $T/" seed \
    " --seed " seed
    EXITS(1, "r0_set_0.bin differ: ", SAVE_WITH("1") " && " SAVE_WITH("2") " && cmp $T/[12]/*/r0_set_0.bin");
}

static json_t *shrunk_row(const json_t *report) {
    json_t *row, *found = NULL;
    size_t i;
    json_array_foreach (json_object_get(report, "results"), i, row)
        if (json_object_get(row, "shrunk")) found = row;
    cr_assert(found, "no row was shrunk");
    return found;
}

/* The fault needs a copy whose source has an offset, and nothing else. */
TEST(generate, a_failure_is_shrunk_kept_and_repeated) {
#define FAULTY "$T/offset-misapplied/bin/wrp"
    finished run = shell("$WRP_FAULTS --link-only $T offset-misapplied && " FAULTY " check --count 40 " CPU_MODES
                         " --shrink 1 --failures \"$T/f x\" --json $T/r.json");
    cr_assert_eq(run.status, 1, "%s", run.output);
    json_t *report = read_report("r.json"), *row = shrunk_row(report), *shrunk = json_object_get(row, "shrunk");
    cr_assert_eq(number_of(json_object_get(report, "coverage"), "workloads"), 40);
    cr_assert(number_of(shrunk, "from") > 1 && number_of(shrunk, "operations") == 1);
    cr_assert_str_eq(text_of(shrunk, "work"),
                     "    wrp_case_copy(t, SPAN(raw0, 0, WRP_U32, 1), SPAN(raw0, 4, WRP_U32, 1));\n");
    const char *kept = text_of(shrunk, "case"),
               *ending = pool_format(&memory, "wrp verify '%s'\n  repeat: %s\n\n", kept, text_of(row, "command"));
    CONTAINS(run.output, ending);
    cr_assert_eq(strchr(strstr(run.output, ending) + strlen(ending), '\n')[1], '\0', "more than the totals follows");

    EXITS(1, "0 passed, 2 failed", FAULTY " verify '%s'", kept);
    EXITS(0, "2 passed, 0 failed", "$WRP verify '%s'", kept);
    EXITS(1, ".cpu-replay.2", FAULTY " %s --failures \"$T/f x\"", text_of(row, "command") + strlen("wrp "));
    EXITS(1, "cannot keep it in '/dev/null/", FAULTY " %s --failures /dev/null",
          text_of(row, "command") + strlen("wrp "));
    EXITS(1, "has a \"file\", a \"name\"", "sed -i s/cpu-replay/fast/ '%s/case.json' && $WRP verify '%s'", kept, kept);
    json_decref(report);
}

/* No capture can hold a round that fails, so the workload alone has to. */
TEST(generate, a_case_with_no_capture_still_fails_with_the_fault) {
    EXITS(1, "shrunk from",
          "$WRP_FAULTS --link-only $T replay-error-swallowed && $T/replay-error-swallowed/bin/wrp check --count 999 "
          "--modes cpu-replay --fail-fast --failures $T/f");
    EXITS(1, "0 passed, 1 failed", "! test -e $T/f/*/graph.wrp && $T/replay-error-swallowed/bin/wrp verify $T/f");
    EXITS(0, "1 passed, 0 failed", "$WRP verify $T/f");
    EXITS(1, "no list named \"rounds\"", "sed -i s/no_capture/none/ $T/f/*/case.json && $WRP verify $T/f");
}

TEST(generate, a_case_passes_once_its_fault_is_fixed_and_for_no_other_reason) {
    static const char *const spoilers[] = {
        "sed -i 's/\"workload\":/\"Workload\":/' case.json", "sed -i s/cpu-loaded/reference/ case.json",
        "sed -i s/capture_failed/other/ case.json",
        "for f in r3_expect*; do tr '\\0-\\377' '\\1-\\377\\0' <$f >x && mv x $f; done"};
    EXITS(1, "shrunk from",
          "$WRP_FAULTS --link-only $T op-lost-on-save && $T/op-lost-on-save/bin/wrp check --count 999 --modes "
          "cpu-loaded --fail-fast --failures $T/f");
    EXITS(1, "0 passed, 2 failed", "$T/op-lost-on-save/bin/wrp verify $T/f");
    EXITS(0, "which the faulty engine saved, still does not", "$WRP verify $T/f");
    for (size_t i = 0; i < COUNT_OF(spoilers); i++)
        EXITS(1, " 1 failed", "rm -rf $T/g && cp -r $T/f/* $T/g && (cd $T/g && %s) && $WRP verify $T/g", spoilers[i]);
}

TEST(generate, a_damaged_cache_is_made_again) {
#define OWN_CACHE "WRP_CACHE_DIR=$T/cache " GENERATE "--count 5 --modes eager"
    compile_without_optimising();
    EXITS(0, "5 passed", OWN_CACHE);
    EXITS(0, "5 passed", "truncate -s 99 $T/cache/*/generated_common*o $T/cache/*/*.h && " OWN_CACHE);
}

TEST(generate, a_run_that_is_cut_short_does_not_look_complete) {
    static const char source[] = "#include <signal.h>\n#include <unistd.h>\n"
                                 "WRP_WORKLOAD(a) { wrp_case_fill_byte(t, wrp_case_output(t, \"y\", WRP_U8, 1), 0); }\n"
                                 "WRP_WORKLOAD(ends_its_lane) { kill(getppid(), SIGKILL); pause(); }\n";
    put_file(in_scratch("w[1].c"), (wrp_bytes){source, sizeof source - 1});
#define LANES "TMPDIR=$T/tmp $WRP check $T/w*.c --modes eager --jobs 1 --json $T/r.json"
    EXITS(0, "\"complete\": true", "mkdir $T/tmp && " LANES " --only 'w[1]/a' && cat $T/r.json");
    EXITS(0, "", "! " LANES " --modes fast && ! test -s $T/r.json");
    EXITS(2, "wrp (FAIL in reference)", LANES);
    json_t *report = read_report("r.json");
    cr_assert(json_is_false(json_object_get(report, "complete")));
    cr_assert_str_eq(text_of(find_row(report, "wrp", "reference"), "status"), "fail");
    json_decref(report);
    EXITS(2, "is a C file", "$WRP check --json $T/w*.c");
}

/* The alarm makes `timeout` kill it, once a job has said that it hangs. */
TEST(generate, a_run_that_is_killed_leaves_no_files) {
    static const char source[] = "#include <stdlib.h>\n#include <sys/stat.h>\n#include <unistd.h>\n"
                                 "WRP_WORKLOAD(hangs) { mkdir(getenv(\"SIGN\"), 0700); pause(); }\n";
    put_file(in_scratch("w.c"), (wrp_bytes){source, sizeof source - 1});
    EXITS(0, "",
          "mkdir $T/tmp; SIGN=$T/hanging TMPDIR=$T/tmp timeout -s KILL 100 $WRP check $T/w.c --modes eager & "
          "for _ in $(seq 1000); do test -d $T/hanging && break; sleep 0.1; done; "
          "ls $T/tmp | grep -q . && kill -ALRM $! && "
          "for _ in $(seq 100); do rmdir $T/tmp && exit; sleep 0.1; done; false");
}
