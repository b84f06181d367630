/* The mode `warp-loaded` must fail whenever Warp does not give the reference's bytes, and say why it did not run. */
#include "conformance/unit/report.h"
#include "conformance/unit/warp_harness.h"

#define CHECK "$WRP check conformance/unit/kernels/wrong_in_warp.c "
#define SOUND CHECK "--only '*/is_sound' "

static void put_text(const char *name, const char *text) {
    put_file(in_scratch(name), (wrp_bytes){text, strlen(text)});
}

TEST(warp_mode, each_way_of_going_wrong_has_its_verdict) {
    static const char *const cases[][3] = {
        {"is_sound", "pass", ""},
        {"other_bytes", "fail", "want 7, got 8; 1 of 1 differ\nfirst at operation 0 (launch store)"},
        {"other_bytes_with_no_binding", "fail", "wrong answer: round 3: 'table', i32[2] at byte 8: want 7, got 8"},
        {"other_bytes_in_a_temporary", "fail", "wrong answer: round 3: 'temporary'"},
        {"other_bytes_from_the_untouched_file", "fail", "in round 3: binding 'out' of the untouched file"},
        {"crashes", "fail", "crash: Warp died of Segmentation fault (signal 11), in round 3"},
        {"exits_with_success", "fail", "crash: Warp exited with status 0, in round 3"},
        {"hangs", "fail", "hang: stopped after 3 s, in round 3"},
        {"complains_and_goes_on", "fail", "refusal: round 3: want status 'ok', got 'run failed': left out"},
        {"round_that_cannot_be_asked", "skip", "cannot be changed: it ran 3 of 4 rounds"},
        {"other_bytes_after_such_a_round", "fail", "wrong answer: round 3: 'out'"},
        {"saved_as_wrpx", "skip", "Warp refuses its WRPX file"},
        {"not_in_the_format_that_it_says", "fail", "the file is not in the format WRPX 2"},
        {"listed_and_wrong", "skip", "Warp is wrong, as listed: it cannot count"},
        {"listed_and_right", "fail", "it lists a fault of Warp that does not show: it cannot count"},
        {"listed_and_wrong_in_another_way", "fail", "that is not the listed fault of Warp"},
    };
    skip_without_warp();
    put_text("python", "#!/bin/sh\necho $$ >$T/server && IN_WARP=1 exec \"$WARP_FOR_TESTS\" \"$@\"\n");
    EXITS(1, "--only wrong_in_warp/hangs --modes warp-loaded --timeout 3",
          "chmod +x $T/python && WRP_WARP_PYTHON=$T/python " CHECK "--modes warp-loaded --timeout 3 --json $T/r.json");
    json_t *report = read_report("r.json");
    cr_assert_eq(json_array_size(json_object_get(report, "results")), COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *row = find_row(report, pool_format(&memory, "wrong_in_warp/%s", cases[i][0]), "warp-loaded");
        cr_assert_str_eq(text_of(row, "status"), cases[i][1], "%s: %s", cases[i][0], text_of(row, "detail"));
        CONTAINS(text_of(row, "detail"), cases[i][2]);
    }
    CONTAINS(text_of(json_object_get(report, "devices"), "warp"), "Warp 1.");
    json_decref(report);
    /* The server ends with the run. A zombie has no command line. */
    EXITS(0, "", "for i in $(seq 300); do grep -qs . /proc/$(cat $T/server)/cmdline || exit 0; sleep 0.1; done; false");
}

TEST(warp_mode, a_generated_failure_is_shrunk_and_kept) {
#define IDLE_WARP "WRP_WARP_PYTHON=$WARP_FOR_TESTS PYTHONPATH=$T "
    skip_without_warp();
    put_text("sitecustomize.py", "import warp\nwarp.capture_launch = lambda graph: None\n");
    EXITS(1, "operations to 1:", IDLE_WARP "$WRP check --count 3 --fail-fast --modes warp-loaded --failures $T/kept");
    EXITS(1, "workload.c, warp-loaded", IDLE_WARP "$WRP verify $T/kept");
    EXITS(0, " 0 failed, 0 skipped", "WRP_WARP_PYTHON=$WARP_FOR_TESTS $WRP verify $T/kept");
}

TEST(warp_mode, with_no_usable_warp_it_skips_and_by_name_it_cannot_run) {
    EXITS(0, "SKIP warp-*\n  cannot use the Warp of 'no-such-python': No such file",
          "WRP_NVCC=none CUDA_VISIBLE_DEVICES= WRP_WARP_PYTHON=no-such-python " SOUND "--json $T/r.json");
    json_t *report = read_report("r.json");
    cr_assert_str_eq(text_of(find_row(report, "wrong_in_warp/is_sound", "warp-loaded"), "status"), "skip");
    cr_assert(json_is_null(json_object_get(json_object_get(report, "devices"), "warp")));
    json_decref(report);
    EXITS(2, "'warp-loaded' is not available: WRP_WARP_PYTHON is 'none'",
          "WRP_WARP_PYTHON=none " SOUND "--modes warp-loaded");
    EXITS(2, "run 'ci/setup warp'",
          "mkdir $T/bin && cp $WRP $T/bin && WRP=$T/bin/wrp && WRP_WARP_PYTHON= " SOUND "--modes warp-loaded");

    /* It stands in for a release with other formats, and is found beside the program. */
    put_text("warp.py", "class config: pass\nclass array: pass\n__version__ = '0.1'\ndef init(): pass\n"
                        "def capture_load(path, device): raise RuntimeError('version')\n");
    EXITS(2, "/warp-venv/bin/python': Warp 0.1 does not read format 15",
          "mkdir -p $T/warp-venv/bin && ln -s \"$(python3 -c 'import sys; print(sys.executable)')\" "
          "$T/warp-venv/bin/python && WRP=$T/bin/wrp && PYTHONPATH=$T WRP_WARP_PYTHON= " SOUND "--modes warp-loaded");
}
