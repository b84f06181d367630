/* The wrp program, as a user runs it. */
#include "conformance/unit/wire.h"

#include <jansson.h>

#define SIMPLE CORPUS "launch_simple"

TEST(commands, each_has_help_and_refuses_bad_usage) {
    static const char *const verbs[] = {"inspect", "validate", "run", "verify", "check"};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        EXITS(0, verbs[i], "$WRP --help");
        EXITS(0, pool_format(&memory, "Usage: wrp %s", verbs[i]), "$WRP %s --help", verbs[i]);
        EXITS(2, "--help", "$WRP %s", verbs[i]);
        EXITS(2, "unknown option '--frob'", "$WRP %s x --frob", verbs[i]);
        EXITS(2, "nowhere", "$WRP %s nowhere", verbs[i]);
    }
    EXITS(0, "diff", "$WRP --help");
    EXITS(2, "unknown command", "$WRP frob");
    EXITS(2, "cannot write the output", "$WRP inspect " SIMPLE "/graph >/dev/full");
}

TEST(commands, inspect_shows_operations_inside_their_bodies) {
    EXITS(0, "     3  while condition=r4+4\n     4    if condition=r4+8\n",
          "$WRP inspect " CORPUS "if_in_while/graph.wrp");
    EXITS(0, "subgraph cluster_4_else", "$WRP inspect --dot " CORPUS "if_in_while/graph");
    json_t *outline = json_loads(shell("$WRP inspect --json " SIMPLE "/graph").output, 0, NULL);
    const char *op, *gain;
    int version, size, extent;
    cr_assert_eq(json_unpack(outline, "{si s[{si}] s[{ss s[i] s[{} {ss}]}]}", "version", &version, "regions", "size",
                             &size, "operations", "op", &op, "extents", &extent, "arguments", "value", &gain),
                 0);
    cr_assert(version == 15 && size == 37 * 4 && extent == 37);
    cr_assert_str_eq(op, "launch");
    cr_assert_str_eq(gain, "0000e03f"); /* 1.75 */
    json_decref(outline);
}

TEST(commands, names_from_a_file_are_escaped) {
    put_file(in_scratch("g.wrp"),
             wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("a\033\"\xc2\x9b"), WORDS(NONE)), WORDS(0), WORDS(0)));
    EXITS(0, "a\\x1b\"\\x9b", "$WRP inspect $T/g");
    EXITS(0, "\"a\\\\x1b\\\"\\\\x9b\"", "$WRP inspect --dot $T/g");
    EXITS(0, "a\\u001B\\\"\\u009B", "$WRP inspect --json $T/g");
}

TEST(commands, validate_reports_each_file_and_needs_no_compiler) {
    put_file(in_scratch("bad.wrp"), small_file(WORDS(1, 77, 8)));
    put_file(in_scratch("odd.wrp"), small_file(WORDS(0, MEMSET(1, 0, 0, 4))));
    EXITS(0, "graph: valid",
          "WRP_CC=false WRP_CACHE_DIR=$T/cache $WRP validate --strict " SIMPLE "/graph && ! test -e $T/cache");
    EXITS(1, "odd: valid", "$WRP validate $T/bad $T/odd");
    EXITS(0, "warning: 32 bytes follow the last operation", "$WRP validate $T/odd");
    EXITS(0, "odd: warning: 32 bytes follow", "$WRP run $T/odd");
    EXITS(1, "--strict", "$WRP validate --strict $T/odd");
    EXITS(1, "\"status\": \"fail\"", "$WRP validate --json $T/bad");
}

TEST(commands, run_does_its_actions_from_left_to_right) {
    EXITS(0, "",
          "$WRP run " SIMPLE "/graph --set x=" SIMPLE "/r0_x.npy --launch 1 --get y=$T/0.bin --set x=" SIMPLE
          "/r1_x.npy"
          " --launch 1 --set x=" SIMPLE "/r2_x.npy --launch 2 --get y=$T/2.npy");
    EXITS(0, "", "cmp -i 0:128 $T/0.bin " SIMPLE "/r0_y.expect.npy && cmp -i 128 $T/2.npy " SIMPLE "/r2_y.expect.npy");
    EXITS(0, "",
          "tail -c 148 " SIMPLE "/r0_x.npy | $WRP run --get y=$T/a=b --set x=/dev/stdin -- " SIMPLE
          "/graph && cmp $T/a=b $T/0.bin");
}

TEST(commands, run_writes_npy_with_the_type_that_was_set) {
    EXITS(0, "",
          "$WRP run " SIMPLE "/graph --set x=" SIMPLE "/r0_x.npy --get x=$T/x.npy && cmp $T/x.npy " SIMPLE "/r0_x.npy");
}

TEST(commands, run_keeps_the_description_of_records) {
    char header[117];
    snprintf(header, sizeof header, "%-115s\n",
             "{'descr': [('a]\xcf\x80', '<f4')], 'fortran_order': False, 'shape': (37,), }");
    put_file(in_scratch("in.npy"), JOIN({"\x93NUMPY\3", 8}, WORDS(116), {header, 116}, {(float[37]){1}, 148}));
    EXITS(0, "", "$WRP run " SIMPLE "/graph --set x=$T/in.npy --get x=$T/out.npy && cmp $T/in.npy $T/out.npy");
}

TEST(commands, run_tells_a_failed_check_from_a_mistake) {
    EXITS(2, "no binding 'z'; the graph has 'x', 'y'", "$WRP run " SIMPLE "/graph --get z=$T/z");
    EXITS(2, "'cuda' is unavailable", "CUDA_VISIBLE_DEVICES= $WRP run " SIMPLE "/graph --device cuda");
    EXITS(2, "whole number", "$WRP run " SIMPLE "/graph --launch -1");
    EXITS(2, "cannot read", "$WRP run " SIMPLE "/graph --set x=$T/none.npy");
    EXITS(2, "cannot write", "$WRP run " SIMPLE "/graph --get y=/dev/full");
    EXITS(1, "has 148 bytes, not 48", "$WRP run " SIMPLE "/graph --set x=" CORPUS "if_else/r0_x.npy");
    EXITS(1, "runaway loop",
          "$WRP run " CORPUS "while_loop/graph --set left=" CORPUS "while_loop/r3_left.npy --loop-turns 22");
}

static void copy_case(void) {
    EXITS(0, "", "rm -rf $T/case && cp -r " SIMPLE " $T/case");
}

TEST(commands, verify_finds_one_wrong_bit_in_the_last_round) {
    copy_case();
    EXITS(0, "1 passed, 0 failed", "$WRP verify $T/case");
    wrp_bytes answer = contents(in_scratch("case/r2_y.expect.npy"));
    ((uint8_t *)answer.data)[answer.size - 4] ^= 1;
    put_file(in_scratch("case/r2_y.expect.npy"), answer);
    EXITS(1, "round 2: 'y', f32[36] at byte 144", "$WRP verify $T/case " CORPUS "if_else");
}

TEST(commands, verify_never_passes_a_case_that_checks_nothing_or_cannot_run) {
    static const char *const edits[][2] = {{"sed -i s/\\\"expect\\\"/\\\"expects\\\"/ case.json", "expects"},
                                           {"echo '{\"rounds\": []}' >case.json", "expects nothing"},
                                           {"sed -i 's/\"launches\": ./\"launches\": 0/' case.json", "expects nothing"},
                                           {"sed -i 's/\"y\"/\"z\"/' case.json", "no binding 'z'"},
                                           {"truncate -s 100 case.json", "case.json, line"},
                                           {"rm case.json", "cannot read case.json"},
                                           {"rm r1_y.expect.npy", "cannot read 'r1_y.expect.npy'"},
                                           {"rm -r graph_modules", "missing"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        copy_case();
        EXITS(1, edits[i][1], "(cd $T/case && %s) && $WRP verify $T/case", edits[i][0]);
    }
    copy_case();
    EXITS(2, "1 passed, 0 failed, 1 skipped",
          "printf '\\363' | dd of=$(echo $T/case/graph_modules/*.o) bs=1 seek=18 conv=notrunc && $WRP verify "
          "$T/case " SIMPLE);
}

TEST(commands, verify_reads_a_case_json_saved_on_windows) {
    copy_case();
    EXITS(0, "1 passed",
          "(printf '\\357\\273\\277'; sed 's/$/\\r/' " SIMPLE "/case.json) >$T/case/case.json && $WRP verify $T/case");
}
