/* wrp link, and what a linked capture no longer needs. */
#include "conformance/unit/wire.h"

#define SIMPLE CORPUS "launch_simple"
/* Nothing can be made below a device file, even by root. */
#define BARE "env -i PATH= HOME=/dev/null/home TMPDIR=/dev/null/tmp WRP_CACHE_DIR=/dev/null/cache "

TEST(link_command, leaves_a_capture_that_needs_no_compiler_and_writes_nothing) {
    EXITS(2, "cannot create", "cp -r " SIMPLE " $T/case && " BARE "$WRP run $T/case/graph");
    EXITS(0, "graph: linked ", "$WRP link $T/case/graph");
    EXITS(0, "bytes, linked as ", "$WRP inspect $T/case/graph");
    EXITS(0, "the same", "cmp $T/case/graph.wrp " SIMPLE "/graph.wrp && $WRP diff $T/case/graph " SIMPLE "/graph");
    const char *listing = "ls -lRd --full-time $T/case $T/case/* $T/case/*/*";
    finished before = shell("chmod -R a-w $T/case && %s", listing);
    finished verified = shell(BARE "$WRP verify $T/case");
    finished ran = shell(BARE "WRP_CC=/nowhere $WRP run $T/case/graph --set x=" SIMPLE "/r0_x.npy --get y=$T/y && "
                              "cmp -i 0:128 $T/y " SIMPLE "/r0_y.expect.npy");
    finished after = shell("%s; chmod -R u+w $T/case", listing);
    CONTAINS(verified.output, "1 passed, 0 failed, 0 skipped");
    cr_assert_eq(ran.status, 0, "%s", ran.output);
    cr_assert_str_eq(after.output, before.output);
}

/* Like Warp's, the file has no checksums, so nothing but the digest ties the linked code to its module. */
TEST(link_command, a_swapped_module_never_runs_the_old_linked_code) {
    wrp_view total = INTS(5);
    begin();
    OK(add(total, 2));
    OK(wrp_capture_bind(stream, "total", total, &err));
    OK(wrp_graph_save(end(), in_scratch("g"), NULL, &err));
    put_file(in_scratch("g.wrp"), unsealed(contents(in_scratch("g.wrp"))));
    const char *run = "$WRP run $T/g --get total=$T/total && od -An -td4 $T/total";
    EXITS(0, " 7\n", "$WRP link $T/g && " BARE "%s", run);
    EXITS(0, "",
          "sed 's/+= amount/-= amount/' conformance/unit/kernels/basic.c | cc -O2 -fPIC -Iengine/include -c -x c - -o "
          "$T/g_modules/*.o");
    EXITS(2, "cannot create", BARE "%s", run);
    EXITS(0, " 3\n", "%s", run);
    EXITS(0, " 3\n", "$WRP link $T/g && " BARE "%s", run);
}

TEST(link_command, says_what_needs_nothing_and_tells_a_refusal_from_a_mistake) {
    wrp_bytes file = small_file(WORDS(0));
    put_file(in_scratch("empty.wrp"), file);
    put_file(in_scratch("cuda.wrp"), patched(patched(file, 24, WORDS(0, 90)), 164, WORDS(90)));
    put_file(in_scratch("bad.wrp"), small_file(WORDS(1, 77, 8)));
    EXITS(0, "empty: it has no modules, so it needs no linking",
          BARE "$WRP link $T/empty && ! test -e $T/empty_modules");
    EXITS(0, "cuda: a CUDA capture needs no linking", BARE "$WRP link $T/cuda");
    EXITS(1, "empty: it has no modules", "$WRP link $T/bad $T/empty");
    EXITS(2, "'cc'", "cp -r " SIMPLE " $T/case && " BARE "TMPDIR=$T $WRP link $T/case/graph");

    wrp_module *library = load_module(compile_kernels("stateful", "-fPIC -shared"));
    wrp_view count = INTS(0);
    begin();
    OK(LAUNCH(library, "count_calls", 1, wrp_arg_array(count)));
    OK(wrp_graph_save(end(), in_scratch("shared"), NULL, &err));
    EXITS(0, "is a shared library, which needs no linking", BARE "$WRP link $T/shared && " BARE "$WRP run $T/shared");
}
