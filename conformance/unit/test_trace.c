/* wrp_graph_trace on the CPU, and what `wrp run` makes of it. */
#include "conformance/unit/npy_files.h"
#include "conformance/unit/traced_cases.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

TEST(trace, its_steps_follow_the_conditions) {
    check_steps_follow_conditions();
}

TEST(trace, loops_keep_the_rules_of_a_launch) {
    check_loop_rules((wrp_device_options){0});
}

TEST(trace, a_failure_names_its_operation) {
    check_failures_name_their_operation();
}

TEST(trace, a_visit_may_read_write_and_stop) {
    check_visits();
}

TEST(trace, it_follows_rebinding) {
    check_rebinding_is_followed();
}

TEST(trace, it_fails_a_capture_that_is_not_paused) {
    check_a_trace_is_not_recorded();
}

TEST(trace, every_failed_allocation_is_reported) {
    check_failed_allocations();
}

TEST(trace, it_needs_a_graph_and_no_description) {
    REFUSED(trace_silently(NULL), WRP_INVALID_ARGUMENT, "graph");
    OK(wrp_graph_trace(capture_countdown(), NULL, &err));
}

TEST(trace, it_leaves_the_memory_of_a_launch_in_every_case_of_the_corpus) {
    reopen_device((wrp_device_options){.flags = WRP_DEVICE_COMPILES});
    cr_assert_gt(compare_traces_with_launches("corpus/*/*/*/case.json"), 150);
}

#define RUN "$WRP run $T/graph --set left=$T/two "

static void save_countdown(void) {
    OK(wrp_graph_save(capture_countdown(), in_scratch("graph"), NULL, &err));
    put_file(in_scratch("two"), WORDS(2));
}

static const char *digest_of(int32_t value) {
    return pool_format(&memory, "%016" PRIx64, XXH3_64bits(&value, sizeof value));
}

/* The last bytes of a file, and so the data of a .npy. */
static void expect_ending(const char *name, wrp_bytes wanted) {
    wrp_bytes file = contents(in_scratch(name));
    cr_assert(file.size >= wanted.size &&
                  !memcmp((const char *)file.data + file.size - wanted.size, wanted.data, wanted.size),
              "%s has other contents", name);
}

TEST(trace, run_prints_each_step_with_the_digests_of_what_it_may_write) {
    save_countdown();
    const char *wanted = "launch 1\n";
    for (int32_t left = 2; left; left--)
        wanted = pool_format(&memory,
                             "%sop 0 while: true\n  op 1 if: true\n    op 2 launch 'add_from': r1=%s r3=%s\n"
                             "  op 4 launch 'add': r1=%s\n",
                             wanted, digest_of(left), digest_of(4 - left), digest_of(left - 1));
    wanted = pool_format(&memory,
                         "%sop 0 while: false\nop 5 launch 'add_from': r3=%s\n"
                         "launch 2\nop 0 while: false\nop 5 launch 'add_from': r3=%s\n",
                         wanted, digest_of(6), digest_of(12));
    finished traced = shell(RUN "--trace --launch 2 --get total=$T/total");
    cr_assert(!traced.status && strcmp(traced.output, wanted) == 0, "%s", traced.output);
    expect_ending("total", WORDS(12));
    EXITS(1, "--max-loop-turns", RUN "--trace --loop-turns 1");
}

TEST(trace, run_stops_before_an_operation_and_dumps_that_point) {
    save_countdown();
    EXITS(0, "stopped in launch 1, before op 4 launch 'add'\n", RUN "--stop-at 4 --dump $T/a/b --get total=$T/total");
    expect_ending("a/b/r1.npy", WORDS(2));
    expect_ending("a/b/r3.npy", WORDS(2));
    expect_ending("total", WORDS(2));
    EXITS(0, "'descr': '<i4', 'fortran_order': False, 'shape': (1,)", "tail -c +11 $T/a/b/r3.npy");

    /* Wherever the dump stands. No set or launch follows the stop. */
    EXITS(0, "stopped", RUN "--dump $T/c --launch 3 --stop-at 4:2 --set left=$T/two --launch 1");
    expect_ending("c/r1.npy", WORDS(1));
    expect_ending("c/r3.npy", WORDS(3));
    EXITS(0, "stopped in launch 3, before op 5", RUN "--launch 1 --launch 5 --stop-at 5:3 --dump $T/d");
    expect_ending("d/r3.npy", WORDS(12));

    EXITS(0, "", RUN "--dump $T/before --launch 1 --dump $T/after");
    expect_ending("before/r3.npy", WORDS(0));
    expect_ending("after/r3.npy", WORDS(6));
}

TEST(trace, run_tells_a_stop_that_is_never_reached_and_other_mistakes) {
    static const char *const cases[][2] = {{"--stop-at 3", "it did not stop: op 3 ran 0 times"},
                                           {"--stop-at 4:3", "it did not stop: op 4 ran 2 times"},
                                           {"--stop-at 99", "op 99 ran 0 times"},
                                           {"--stop-at 0 --launch 0", "op 0 ran 0 times"},
                                           {"--stop-at 1 --stop-at 2", "can be given once"},
                                           {"--stop-at add", "whole number"},
                                           {"--stop-at -1", "whole number"},
                                           {"--stop-at :1", "whole number"},
                                           {"--stop-at 1:", "the N of --stop-at"},
                                           {"--stop-at 1:0", "the N of --stop-at"},
                                           {"--stop-at 1:2:3", "the N of --stop-at"},
                                           {"--stop-at", "--stop-at"}};
    save_countdown();
    for (size_t i = 0; i < COUNT_OF(cases); i++) EXITS(2, cases[i][1], RUN "--dump $T/dump %s", cases[i][0]);
    cr_assert_not(file_exists(in_scratch("dump")));
    EXITS(2, "cannot ", RUN "--dump $T/two");
    EXITS(2, "cannot write the output", RUN "--trace >/dev/full");
}

TEST(trace, a_dump_of_warps_file_has_the_types_that_were_set_and_otherwise_bytes) {
    wrp_bytes metadata =
        JOIN(WORDS(15, 0, 0, 0, 3, 0, 0), str("empty"), WORDS(NONE), str("x"), WORDS(7), str("y"), WORDS(7));
    put_file(in_scratch("g.wrp"),
             wrp_file_of(metadata, WORDS(2, REGION(7, 8), 0, 0, REGION(9, 4), 5), WORDS(1, MEMSET(7, 4, 1, 4))));
    put_file(in_scratch("y.npy"), array_of("'<f4'", "(1, 2)", WORDS(3, 4)));
    EXITS(0, "'<f4', 'fortran_order': False, 'shape': (1, 2)",
          "$WRP run $T/g --set y=$T/y.npy --dump $T && tail -c +13 $T/r7.npy");
    expect_ending("r7.npy", WORDS(3, 0x01010101));
    EXITS(0, "'|u1', 'fortran_order': False, 'shape': (4,)", "tail -c +11 $T/r9.npy");
    expect_ending("r9.npy", WORDS(5));
}

TEST(trace, handles_are_numbers_in_digests_and_dumps_so_that_two_runs_agree) {
    EXITS(0, "",
          "for run in a b; do $WRP run " CORPUS "mesh_handles/graph --trace --dump $T/$run >$T/$run.txt || exit; done; "
          "grep -q ' r4=' $T/a.txt && cmp $T/a.txt $T/b.txt && diff -r $T/a $T/b");
    /* The file's own numbers for them. */
    wrp_file *file;
    uint64_t handles[3];
    OK(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = CORPUS "mesh_handles/graph"), &file, &err));
    OK(wrp_file_read(file, 4, 0, handles, sizeof handles, &err));
    wrp_file_release(file);
    expect_ending("a/r4.npy", (wrp_bytes){handles, sizeof handles});
}
