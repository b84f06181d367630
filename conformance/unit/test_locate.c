/* A failure must say what kind it is, and where it starts. The places are worked out by hand in the workloads' file. */
#include "conformance/unit/report.h"

#include <stdlib.h>

#define DIVERGING "$WRP check conformance/unit/kernels/diverging.c --json $T/r.json "

static void expect_location(const json_t *row, const char *wanted) {
    json_t *location = json_object_get(row, "location"), *parts = json_loads(wanted, 0, NULL), *part;
    const char *key;
    cr_assert(json_object_size(parts));
    json_object_foreach (parts, key, part)
        cr_assert(json_equal(part, json_object_get(location, key)), "%s is wrong: %s", key, text_of(row, "detail"));
    json_decref(parts);
}

TEST(locate, names_the_first_operation_that_diverges_in_every_mode) {
    static const char *const modes[] = {"eager",       "cpu-replay",    "cpu-loaded",
                                        "model-eager", "model-capture", "model-loaded"};
    EXITS(1,
          "first at operation 1.body.1.body.0.else.1 (launch slip), turn 1 within turn 2: region 6, 'passing' (no "
          "binding), "
          "i32[2] at byte 8: want 7, got 107; 3 of 5 differ\n  that operation is at "
          "conformance/unit/kernels/diverging.c:49\n  repeat: wrp check",
          DIVERGING "--only '*/deep_in_bodies'");
    json_t *report = read_report("r.json");
    for (size_t i = 0; i < (getenv("WRP_MODEL") ? COUNT_OF(modes) : 3); i++) {
        json_t *row = find_row(report, "diverging/deep_in_bodies", modes[i]);
        CONTAINS(text_of(row, "detail"),
                 "wrong answer: round 1: 'sum', i32[2] at byte 8: want 42, got 142; 3 of 5 differ");
        expect_location(row, "{\"round\": 1, \"path\": \"1.body.1.body.0.else.1\", \"turns\": [2, 1], \"kernel\": "
                             "\"slip\", \"block\": \"passing\","
                             "\"binding\": null, \"element\": 2, \"want\": \"7\", \"got\": \"107\", \"differing\": 3, "
                             "\"found_by\": \"probes\"}");
    }
    json_decref(report);
}

TEST(locate, finds_one_turn_among_thousands) {
    EXITS(1,
          "first at operation 0.body.0 (launch slip), turn 2001: region 2, binding 'x', i32[2] at byte 8: want 7, got "
          "107; 2 of 4",
          DIVERGING "--only '*/late_in_a_long_loop' --modes cpu-loaded");
}

TEST(locate, finds_one_launch_among_those_of_a_round) {
    EXITS(1, "first at operation 1 (launch slip), in the round's step 2: region 2, binding 'x', i32[2]",
          DIVERGING "--only '*/in_the_second_of*' --modes cpu-replay");
}

TEST(locate, passes_over_what_is_unspecified) {
    EXITS(1, "0 passed, 3 failed",
          DIVERGING "--only '*/in_a_temporary_after_a_sort' --modes eager,cpu-replay,cpu-loaded");
    json_t *report = read_report("r.json"), *row;
    size_t i;
    json_array_foreach (json_object_get(report, "results"), i, row)
        expect_location(row, "{\"path\": \"4\", \"block\": \"late\", \"differing\": 1}");
    json_decref(report);
}

TEST(locate, tells_the_kinds_of_failure_apart) {
    static const char *const cases[][4] = {
        {"is_refused", "eager", "refusal", "first at operation 1.then.0 (launch add): its status differs"},
        {"is_refused", "cpu-replay", "refusal", "refusal: the capture, at operation 1.then.0 (launch), failed"},
        {"crashes", "cpu-loaded", "crash", "crash: Killed (signal 9), in round 2"},
        {"hangs", "cpu-replay", "hang", "hang: stopped after 3 s, in round 1"},
        {"has_another_size_each_time", "cpu-loaded", "not-repeatable", "differs from itself"},
        {"takes_its_process_number", "eager", "not-repeatable",
         "differs from itself between two eager runs, round 0: 'x'"},
        {"beside_a_tolerance", "cpu-replay", "wrong-answer",
         "first at operation 1 (launch drift): region 2, binding 'exact'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXITS(1, cases[i][3], DIVERGING "--only '*/%s' --modes %s --timeout 3", cases[i][0], cases[i][1]);
        CONTAINS((const char *)contents(in_scratch("r.json")).data,
                 pool_format(&memory, "\"kind\": \"%s\"", cases[i][2]));
    }
    EXITS(1, "lists other work in this round than in the first",
          "$WRP check conformance/unit/kernels/failing_workloads.c --only '*/counts_on_the_host' --modes cpu-replay");
}

TEST(locate, explains_faults_of_the_engine) {
    static const char *const cases[][4] = {
        {"graph-memory-leaked", "capture/callback_form", "cpu-replay", "  leak: "},
        {"condition-wrong-width", "control/if_else", "cpu-replay", "(if): it does not take the reference's path"},
        {"loop-metadata-lost", "control/while_counts_down", "cpu-loaded",
         "(while), turn 2: it does not take the reference's path"},
        {"op-not-recorded", "reduce/known_totals", "cpu-replay",
         "nothing should have run yet; in round 0, operation 0 (reduce) is the last"},
        {"replay-error-swallowed", "control/runaway_loop", "cpu-replay",
         "want status 'runaway loop', got 'ok'\n  first at operation"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXITS(1, cases[i][3],
              "$WRP_FAULTS --link-only $T %s && row=%s && $T/%s/bin/wrp check conformance/workloads/${row%%/*}.c "
              "--only $row --modes %s",
              cases[i][0], cases[i][1], cases[i][0], cases[i][2]);
}

TEST(locate, a_tolerance_holds_in_every_mode_for_its_own_buffer_and_no_further) {
    EXITS(0, "at most 100% of a tolerance was used, in 'y': it drifts",
          DIVERGING CPU_MODES " --only '*/within_its_tolerance'");
    EXITS(1, "1 passed, 3 failed", DIVERGING CPU_MODES " --only '*/beyond_its_tolerance'");
    EXITS(1, "1 passed, 3 failed", DIVERGING CPU_MODES " --only '*/no_number_within_a_tolerance'");
    EXITS(1, "or only within a tolerance", DIVERGING CPU_MODES " --only '*/changes_less_than_its_tolerance'");
    EXITS(1, "a known answer in 'y' is not met, f32[1]", DIVERGING CPU_MODES " --only '*/answer_beyond_its_tolerance'");
    EXITS(0, "not saved as a case: no binding of it compares bit for bit",
          DIVERGING "--modes cpu-loaded --only '*/within_its_tolerance' --save $T/cases");
}
