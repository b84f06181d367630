/* A kernel that crashes is reported with its operation, and is a failure. */
#include "conformance/unit/wire.h"

/* In the order of kernels/crashes.c, from 1. */
static const char *const crashes[] = {"segmentation fault at address 0x10\n", "segmentation fault at address 0x",
                                      "abort",
#ifdef __x86_64__ /* elsewhere it gives a number */
                                      "arithmetic fault"
#endif
};

typedef struct scene {
    wrp_module *module;
    wrp_view left, looped;
} scene;

static wrp_status turn(wrp_stream *on, void *user, wrp_error *error) {
    const scene *s = user;
    wrp_status status = wrp_fill_byte(on, s->left, 0, error);
    return status == WRP_OK ? launch_1d(s->module, "alone", 1, (wrp_arg[]){wrp_arg_array(s->looped)}, 1, error)
                            : status;
}

/* Each launch has a binding that says how it crashes. They are operations 0, 3 and 4. */
static void save_crashes(void) {
    scene s = {load_module(compile_kernels("crashes", "-fPIC -c")), INTS(1), INTS(0)};
    wrp_view first = INTS(0), block = INTS(0);
    begin();
    OK(LAUNCH(s.module, "alone", 1, wrp_arg_array(first)));
    OK(wrp_while(stream, s.left, turn, &s, &err));
    OK(LAUNCH(s.module, "in_block", 2, wrp_arg_array(block)));
    OK(wrp_capture_bind(stream, "first", first, &err));
    OK(wrp_capture_bind(stream, "looped", s.looped, &err));
    OK(wrp_capture_bind(stream, "block", block, &err));
    OK(wrp_graph_save(end(), in_scratch("graph"), NULL, &err));
}

static void expect_report(const char *command, const char *place, const char *crash) {
    /* With no limit on the stack, an overflow would take all memory. */
    finished ended = shell("ulimit -c 0; ulimit -s 4096; %s", command);
    cr_assert_eq(ended.status, 1, "%s", ended.output);
    CONTAINS(ended.output, place);
    CONTAINS(strstr(ended.output, place), pool_format(&memory, ": crashed: %s", crash));
}

TEST(crashes, run_and_verify_name_the_operation_and_the_kernel) {
    static const char *const places[][2] = {{"first", "op 0 (launch of 'alone') at byte "},
                                            {"looped", "op 3 (launch of 'alone') at byte "},
                                            {"block", "op 4 (launch of 'in_block') at byte "}};
    save_crashes();
    EXITS(0, "", "$WRP run $T/graph");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *name = places[i][0];
        const char *plan = pool_format(
            &memory, "{\"rounds\": [{\"set\": {\"%s\": \"how\"}, \"expect\": {\"%s\": \"how\"}}]}", name, name);
        put_file(in_scratch("case.json"), (wrp_bytes){plan, strlen(plan)});
        for (uint32_t k = 0; k < COUNT_OF(crashes); k++) {
            put_file(in_scratch("how"), WORDS(k + 1));
            expect_report(pool_format(&memory, "$WRP run $T/graph --set %s=$T/how --get %s=$T/out", name, name),
                          places[i][1], crashes[k]);
            expect_report("$WRP verify $T", pool_format(&memory, "crash: in round 0: %s", places[i][1]), crashes[k]);
        }
    }
    cr_assert_not(file_exists(in_scratch("out")));
}

TEST(crashes, a_trace_has_printed_all_that_came_before_and_can_stop_short_of_it) {
    save_crashes();
    put_file(in_scratch("how"), WORDS(1));
    expect_report("$WRP run $T/graph --set looped=$T/how --trace >$T/steps", "op 3 (launch of 'alone')", crashes[0]);
    EXITS(0, "  op 2 memset: r2=", "tail -n 1 $T/steps");
    EXITS(0, "stopped", "$WRP run $T/graph --set looped=$T/how --stop-at 3 --dump $T/dump");
}

TEST(crashes, nothing_is_located_outside_an_operation) {
    wrp_error words = {WRP_RUN_FAILED, "crashed"};
    wrp_view x = INTS(0);
    begin();
    OK(wrp_fill_byte(stream, x, 1, &err));
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert_not(wrp_locate_crash(&words));
    cr_assert_str_eq(words.message, "crashed");
}
