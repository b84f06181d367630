/* `make compat` replays every case once upgraded. These hold the command to what it says and to what it leaves alone.
 */
#include "conformance/unit/wire.h"

#define SIMPLE(release, format) "corpus/warp-" release "/format-" format "/args_unpadded"

TEST(upgrade, it_names_the_format_and_the_releases_that_load_the_result) {
    static const char *const cases[][3] = {
        {SIMPLE("1.13.0", "3"), "WRPX format 2, from WRP1 format 3", "for Warp it must be recaptured"},
        {SIMPLE("1.14.0", "10"), "WRP1 format 15, from WRP1 format 10", "no record for fills with a value"},
        {"corpus/warp-1.14.0/format-10/mesh_edge_length", "WRPX format 2",
         "compiled for the mesh of Warp 1.13 and 1.14"},
        {SIMPLE("1.15.0", "14"), "WRP1 format 15, from WRP1 format 14", "Warp 1.16 to 1.18 can load it"},
        {SIMPLE("1.18.0", "16"), "WRP1 format 16", "Warp 1.18 can load it, and no other release"},
        {SIMPLE("1.19.0", "18"), "WRP1 format 18", "Warp 1.19.0 can load it, and no other release"},
        {SIMPLE("1.20.1", "20"), "WRP1 format 20", "Warp 1.20.1 can load it, and no other release"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        finished twice =
            shell("$WRP upgrade %s/graph $T/%zu && $WRP diff %s/graph $T/%zu && $WRP upgrade $T/%zu $T/twice",
                  cases[i][0], i, cases[i][0], i, i);
        cr_assert_eq(twice.status, 0, "%s", twice.output);
        CONTAINS(twice.output, cases[i][1]);
        CONTAINS(twice.output, cases[i][2]);
        EXITS(0, "", "cmp $T/%zu.wrp $T/twice.wrp", i);
    }
}

TEST(upgrade, it_works_in_place_runs_no_code_and_keeps_what_was_linked) {
    EXITS(0, "", "cp -r " SIMPLE("1.15.0", "14") " $T/case && $WRP link $T/case/graph && cp -r $T/case $T/copy");
    EXITS(0, "format 15", "WRP_CC=false $WRP upgrade $T/case/graph.wrp $T/case/graph.wrp");
    EXITS(0, "", "rm -r $T/copy/graph_modules && $WRP upgrade $T/case/graph $T/copy/graph");
    EXITS(0, "2 passed", "WRP_CC=false WRP_CACHE_DIR=$T/cache $WRP verify $T/case $T/copy");
}

TEST(upgrade, it_says_when_it_leaves_a_section_out) {
    wrp_bytes file = small_file(WORDS(0));
    wrp_bytes table = JOIN({(const uint8_t *)file.data + 64, 96}, WORDS(77, 0, U64(64), U64(96), U64(96)));
    put_file(in_scratch("g.wrp"), JOIN(patched(file, 12, WORDS(4, U64(file.size))), table));
    EXITS(0, "sections of unknown type were left out: 1", "$WRP upgrade $T/g $T/new");
}

TEST(upgrade, a_failure_leaves_the_output_as_it_was) {
    EXITS(0, "", "echo old >$T/out.wrp && head -c 300 " CORPUS "launch_simple/graph.wrp >$T/cut.wrp");
    EXITS(1, "cut short at byte 300", "$WRP upgrade $T/cut $T/out");
    EXITS(2, "absent", "$WRP upgrade $T/absent $T/out");
    EXITS(2, "out_modules", "touch $T/out_modules && $WRP upgrade " CORPUS "launch_simple/graph $T/out");
    EXITS(0, "old", "cat $T/out.wrp");
    EXITS(2, "no/such", "$WRP upgrade " CORPUS "launch_simple/graph $T/no/such");
    EXITS(2, "needs a file to read and one to write", "$WRP upgrade $T/cut");
}
