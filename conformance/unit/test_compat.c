/* The version gate must be able to fail. Each test starts from a small corpus that passes, and makes one change to it
 * or to a copy of the engine. */
#include "conformance/unit/harness.h"

#define GATE_WITH(build) "PYTHONPATH=conformance/compat python3 -m gate --corpus $T/corpus --build " build
#define GATE GATE_WITH("build")
#define PLANTED_GATE GATE_WITH("$T")
#define GIT "git -C $T -c user.name=test -c user.email=test@example.com "

#define OLD_CASE "warp-1.14.0/format-10/slices_copy"

/* Every version, and every operation. */
static void make_small_corpus(void) {
    EXITS(0, "entered 10 versions",
          "mkdir $T/corpus && (cd corpus && cp -r --parents -t $T/corpus derived refused/cut_short.* "
          "warp-1.13.0/*/slices_launch " OLD_CASE " warp-1.15.0/*/slices_fill warp-1.15.0/*/bsr_transpose_overflow "
          "warp-1.18.0/*/slices_reduce warp-1.19.0/*/slices_sort_scan warp-1.20.1/*/fill_strided "
          "wrp-0.1.0/*/control_if_inside_while wrp-0.1.0/*/compress_known_packing "
          "wrp-0.1.0/*/sparse_no_triplets_and_no_blocks wrp-0.1.0/*/strided_column_copy "
          "wrp-0.1.0/*/child_with_streams_inside_and_outside wrp-0.1.0/*/objects_updates_inside_bodies "
          "wrp-0.1.0/*/objects_known_neighbours wrp-0.1.0/*/objects_winding_numbers_follow_a_refit "
          "wrp-0.1.0/*/ordering_every_pair_of_operations) && " GATE " --add");
}

/* Makes $T/bin, in which both programs have the change. */
static void plant(const char *file, const char *right, const char *wrong) {
    put_changed(pool_format(&memory, "engine/%s.c", file), right, wrong, in_scratch("planted.c"));
    EXITS(0, "",
          "mkdir $T/bin && cc -std=c11 -D_GNU_SOURCE -I. -Iengine/include -fPIC -c $T/planted.c -o $T/planted.o && "
          "for program in wrp layouts; do cc -rdynamic -s -o $T/bin/$program -pthread "
          "$(sed \"s|^build/obj/engine/%s.o$|$T/planted.o|\" build/$program.objects) -ljansson -lm || exit; done",
          file);
}

static void fails_with(const char *command, const char *kind, const char *finding, const char *remedy) {
    finished gate = shell("%s --json $T/compat.json", command);
    cr_assert_eq(gate.status, 1, "%s", gate.output);
    CONTAINS(gate.output, pool_format(&memory, "FAIL %s", kind));
    CONTAINS(gate.output, finding);
    CONTAINS(gate.output, remedy);
    CONTAINS((const char *)contents(in_scratch("compat.json")).data, "\"verdict\": \"fail\"");
}

TEST(compat, an_unchanged_corpus_passes_and_gets_its_matrix) {
    make_small_corpus();
    EXITS(0, "compat held: 10 versions; cases: 19 passed, 0 failed, 0 skipped; 1 of 1 bad files refused",
          GATE " --json $T/compat.json");
    EXITS(0, "| warp-1.15.0 |        |         |         | 2/2     |", "cat $T/compat.md");
}

/* The reader and the writer agree with each other, so no round trip would notice. */
TEST(compat, two_fields_change_places_with_no_new_version) {
    make_small_corpus();
    plant("ops/scan", "WRP_FIELD(36, I32, src_stride),  WRP_FIELD(40, I32, dst_stride)",
          "WRP_FIELD(40, I32, src_stride),  WRP_FIELD(36, I32, dst_stride)");
    fails_with(PLANTED_GATE, "layout-changed", "src_stride=i32@40", "give it a new WRPX version");
    EXITS(1, "layout-changed", PLANTED_GATE " --add && " PLANTED_GATE);
}

TEST(compat, the_writer_changes_where_no_descriptor_does) {
    make_small_corpus();
    plant("format/recipes", "wrp_text_write(out, recipe.code_sha256);", "wrp_text_write(out, \"\");");
    fails_with(PLANTED_GATE, "layout-changed", "+ written for cuda, section 0x1", "Undo the change");
}

TEST(compat, a_rule_changes_with_no_new_version) {
    make_small_corpus();
    plant("format/versions", "{1, .extended = true,", "{1, .extended = true, .strict_segments = true,");
    fails_with(PLANTED_GATE, "layout-changed", "+ rule: strict segments", "Undo the change");
}

/* No case has a bad segment, so no answer changes. */
TEST(compat, the_decoder_ignores_a_rule) {
    make_small_corpus();
    plant("format/stream_read", "format->strict_segments &&", "false &&");
    fails_with(PLANTED_GATE, "layout-changed", "format-18/slices_sort_scan: its rules", "Undo the change");
}

TEST(compat, a_new_version_has_no_corpus_files) {
    make_small_corpus();
    plant("format/versions", "    {18, ", "    {17, .last_opcode = 16},\n    {18, ");
    fails_with(PLANTED_GATE, "not-entered", "WRP1-17 has no fingerprint", "make compat-add");
    fails_with(PLANTED_GATE " --add && " PLANTED_GATE, "no-corpus-files", "WRP1-17 has no corpus files", "Save some");
}

TEST(compat, a_version_is_no_longer_read) {
    make_small_corpus();
    plant("format/versions", "    {13, ", "    {12, ");
    fails_with(PLANTED_GATE, "version-dropped", "WRP1-13 is no longer read", "Restore its row");
}

TEST(compat, a_file_is_changed_or_removed) {
    make_small_corpus();
    EXITS(0, "", "echo >>$T/corpus/" OLD_CASE "/case.json && rm -r $T/corpus/warp-1.15.0/*/slices_fill");
    fails_with(GATE " --add && " GATE, "corpus-changed", OLD_CASE "/case.json was changed", "only ever added to");
    EXITS(1, "slices_fill/graph.wrp was removed", GATE);
}

TEST(compat, a_file_is_changed_together_with_its_digest) {
    make_small_corpus();
    EXITS(0, "",
          GIT "init -q -b main && " GIT "add corpus && " GIT "commit -q -m released && " GIT "checkout -q -b work");
    EXITS(0, "",
          "echo >>$T/corpus/" OLD_CASE "/case.json && rm $T/corpus/manifest.json && " GATE " --add && " GIT
          "commit -q -a -m changed");
    fails_with(GATE, "corpus-changed", OLD_CASE "/case.json is not as in commit", "only ever added to");
    EXITS(2, "git has no commit 'absent'", GATE " --base absent");
}

TEST(compat, an_old_file_gives_another_answer) {
    make_small_corpus();
    plant("cpu/memory_ops", "(uint8_t)op->value", "(uint8_t)(op->value + 1)");
    fails_with(PLANTED_GATE, "answer-changed", OLD_CASE ": wrong answer: round 0",
               "keep the old meaning for old files");
}

TEST(compat, the_engine_takes_this_machine_for_another) {
    make_small_corpus();
    plant("format/elf", "if (elf->machine == HOST_MACHINE) return", "if (elf->machine != HOST_MACHINE) return");
    fails_with(PLANTED_GATE, "answer-changed", "slices_launch: it is for this machine, and did not run",
               "Fix the engine");
}

TEST(compat, an_upgrade_gives_another_answer) {
    make_small_corpus();
    plant("format/versions", "((const wrp_launch_op *)op->fields)->fixed_bounds", "false");
    fails_with(PLANTED_GATE, "answer-changed", "format-3/slices_launch: once upgraded to WRP1-15", "Fix the engine");
}

TEST(compat, a_bad_file_is_accepted) {
    make_small_corpus();
    EXITS(0, "", "cp corpus/derived/*/inline_write/graph.wrp $T/corpus/refused/cut_short.wrp");
    fails_with(GATE, "refusal-changed", "got no error", "must stay refused");
}

TEST(compat, the_specification_is_wrong) {
    make_small_corpus();
    put_changed("design/format-specification.md", "memcpy | all | `dst.region:i32 src.region:i32",
                "memcpy | all | `src.region:i32 dst.region:i32", in_scratch("page.md"));
    fails_with(GATE " --specification $T/page.md", "specification-differs", "dst of the record", "agree with");
}

#ifdef WRP_SERVICE_FATBIN
TEST(compat, a_cuda_case_is_validated_and_skipped_with_no_gpu) {
    make_small_corpus();
    EXITS(0, "1 passed",
          "mkdir $T/corpus/gpu && $WRP check conformance/workloads/launch.c --cuda-modules $WRP_CUDA_MODULES "
          "--only '*/rank_1' --modes model-loaded --save $T/corpus/gpu/format-15");
    EXITS(0, "19 passed, 0 failed, 1 skipped", GATE " --add && CUDA_VISIBLE_DEVICES= " GATE);
}
#endif

#ifdef __x86_64__
/* The two bytes at 18 name an ELF file's architecture, and octal 267 is AArch64. */
TEST(compat, a_case_for_another_architecture_is_validated_and_skipped) {
    make_small_corpus();
    EXITS(0, "",
          "mkdir -p $T/corpus/arm/format-15 && cd $T/corpus/arm/format-15 && cp -r $OLDPWD/" CORPUS
          "launch_simple . && "
          "printf '\\267' | dd of=\"$(echo */graph_modules/*.o)\" bs=1 seek=18 conv=notrunc");
    EXITS(0, "19 passed, 0 failed, 1 skipped", GATE " --add && " GATE);
}

TEST(compat, objects_that_the_processor_cannot_run_are_validated_and_skipped) {
    make_small_corpus();
    finished gate = shell("GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX " GATE);
    cr_assert_eq(gate.status, 0, "%s", gate.output);
    CONTAINS(gate.output, "| 0/1, 1 SKIP |");
    CONTAINS(gate.output, "lacks AVX or F16C");
    EXITS(1, "answer-changed",
          "truncate -s 100 $T/corpus/" OLD_CASE "/graph.wrp && GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX " GATE);
}
#endif
