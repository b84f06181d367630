/* The wrp program, as a user runs it. */
#include "conformance/unit/report.h"
#include "conformance/unit/wire.h"

#define SIMPLE CORPUS "launch_simple"

TEST(commands, each_has_help_and_refuses_bad_usage) {
    static const char *const verbs[] = {"inspect", "validate", "run", "verify", "check", "link"};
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

/* Inside its header, its table, a section, or the checksums of a file that we wrote. */
static void expect_every_cut_refused(wrp_bytes file) {
    EXITS(0, "", "rm -rf $T/cuts && mkdir $T/cuts");
    for (size_t size = 0; size < file.size; size++)
        put_file(in_scratch(pool_format(&memory, "cuts/%zu.wrp", size)), (wrp_bytes){file.data, size});
    finished ended = shell("wrp=$(realpath $WRP) && cd $T/cuts && $wrp validate --json *.wrp");
    cr_assert_eq(ended.status, 1, "%.2000s", ended.output);
    json_t *report = json_loads(ended.output, 0, NULL), *rows = json_object_get(report, "results"), *row;
    cr_assert_eq(json_array_size(rows), file.size);
    size_t i;
    json_array_foreach (rows, i, row) {
        const char *detail = text_of(row, "detail"), *name = text_of(row, "file");
        cr_assert(strcmp(text_of(row, "status"), "fail") == 0 && strcmp(text_of(row, "cause"), "malformed") == 0 &&
                      strstr(detail, strcmp(name, "0.wrp") == 0 ? "empty" : "cut short"),
                  "%s: %s", name, detail);
    }
    json_decref(report);
}

TEST(commands, validate_calls_a_file_cut_at_any_length_cut_short) {
    expect_every_cut_refused(contents(CORPUS "if_in_while/graph.wrp"));
    OK(wrp_graph_save(load(SIMPLE "/graph"), in_scratch("ours"), NULL, &err));
    expect_every_cut_refused(contents(in_scratch("ours.wrp")));
}

static void save_fuse(int32_t launches_left) {
    wrp_module *module = load_module(compile_kernels("illegal", "-fPIC -c"));
    wrp_view left = INTS(launches_left);
    begin();
    OK(LAUNCH(module, "fuse", 1, wrp_arg_array(left)));
    OK(wrp_capture_bind(stream, "left", left, &err));
    OK(wrp_graph_save(end(), in_scratch("graph"), NULL, &err));
}

TEST(commands, an_illegal_instruction_is_explained_and_fails) {
    save_fuse(2);
    put_file(in_scratch("one"), WORDS(1));
    EXITS(1, "probably built for another processor. Capture again with wp.config.cpu_compiler_flags = \"\"",
          "$WRP run $T/graph --launch 1 --get left=$T/first --launch 1 --get left=$T/second");
    EXITS(0, "", "cmp $T/first $T/one && ! test -e $T/second");
    EXITS(1, "an instruction that this processor lacks", "ILLEGAL_WHILE_LOADING=1 $WRP run $T/graph --launch 0");

    EXITS(0, "1 passed", "echo '{\"rounds\": [{\"expect\": {\"left\": \"one\"}}]}' >$T/case.json && $WRP verify $T");
    EXITS(1, "while loading: crashed outside any operation: illegal instruction: a kernel used",
          "ILLEGAL_WHILE_LOADING=1 $WRP verify $T");
    EXITS(1, "in round 1: op 0 (launch of 'fuse') at byte 501: crashed: illegal instruction: a kernel used",
          "sed -i 's/]}/, {}]}/' $T/case.json && $WRP verify $T");
    EXITS(1, "0 passed, 1 failed, 0 skipped", "$WRP verify $T");
}

TEST(commands, run_catches_no_signal_but_a_crash) {
    save_fuse(-1);
    EXITS(0, "TERM", "$WRP run $T/graph; kill -l $?");
}
