/* Arrays against the types and shapes that our files give their bindings. */
#include "conformance/unit/npy_files.h"

static const uint32_t zeros[24];

/* One binding, "x", of 96 zero bytes. Its shape is (rows, columns), or with no columns, (rows). */
static void save_typed(const char *name, wrp_type type, uint32_t lanes, int64_t rows, int64_t columns) {
    wrp_view view = int_buffer((const int32_t *)zeros, COUNT_OF(zeros));
    int64_t element = (int64_t)(wrp_type_size(type) * lanes);
    view = (wrp_view){.buffer = view.buffer,
                      .type = type,
                      .lanes = lanes,
                      .rank = columns ? 2 : 1,
                      .shape = {rows, columns},
                      .strides = {columns ? columns * element : element, columns ? element : 0}};
    begin();
    /* It changes nothing, and keeps the binding from being unused. */
    OK(wrp_if(stream, wrp_view_slice(wrp_view_of(view.buffer, WRP_I32), 0, 0, 1, 1), NULL, NULL, NULL, &err));
    OK(wrp_capture_bind(stream, "x", view, &err));
    OK(wrp_graph_save(end(), in_scratch(name), NULL, &err));
}

static void put_rounds(const char *set, const char *expect) {
    EXITS(0, "", "echo '{\"rounds\": [{\"set\": {\"x\": \"%s\"}, \"expect\": {\"x\": \"%s\"}}]}' >$T/case.json", set,
          expect);
}

/* The bytes are always right, so only the type or the shape can be refused. `words` is NULL if they suit. */
static void try_array(const char *descr, const char *shape, const char *words) {
    put_file(in_scratch("x.npy"), array_of(descr, shape, (wrp_bytes){zeros, sizeof zeros}));
    put_file(in_scratch("x.bin"), (wrp_bytes){zeros, sizeof zeros});
    int status = words != NULL;
    EXITS(status, words ? words : "", "$WRP run $T/graph --set x=$T/x.npy");
    put_rounds("x.npy", "x.bin");
    EXITS(status, words ? words : "1 passed", "$WRP verify $T");
    put_rounds("x.bin", "x.npy");
    EXITS(status, words ? words : "1 passed", "$WRP verify $T");
}

TEST(typed_bindings, the_types_must_agree) {
    save_typed("graph", WRP_F32, 1, 24, 0);
    try_array("'>f4'", "(24,)", NULL);
    try_array("'<i4'", "(24,)", "it holds int32, and binding 'x' holds float32");
    try_array("'<f8'", "(12,)", "it holds float64, and");
    try_array("'<f16'", "(6,)", "it holds float128, and");
    try_array("'<c8'", "(12,)", NULL);
    try_array("'<c16'", "(6,)", "it holds complex128, and");
    try_array("'|u1'", "(96,)", NULL);
    try_array("'|i1'", "(96,)", "it holds int8, and");
    try_array("[('a', '<i4'), ('b', '<f8')]", "(8,)", NULL);
    save_typed("graph", WRP_U8, 1, 96, 0);
    try_array("'<i4'", "(4, 6)", NULL);
    try_array("'|b1'", "(96,)", "it holds bool, and binding 'x' holds uint8");
    save_typed("graph", WRP_BOOL, 1, 96, 0);
    try_array("'|u1'", "(96,)", "it holds uint8, and binding 'x' holds bool");
    save_typed("graph", WRP_BF16, 1, 48, 0);
    try_array("'<u2'", "(48,)", NULL);
    try_array("'<f2'", "(48,)", "it holds float16, and binding 'x' holds bfloat16");
}

TEST(typed_bindings, the_shapes_must_agree_unless_one_is_flat) {
    save_typed("graph", WRP_F32, 4, 2, 3);
    static const char *const fitting[] = {"(2, 3, 4)", "(2, 3, 2, 2)", "(1, 2, 1, 3, 4)", "(24,)", "(24, 1)"};
    for (size_t i = 0; i < COUNT_OF(fitting); i++) try_array("'<f4'", fitting[i], NULL);
    try_array("'<c8'", "(2, 3, 2)", NULL);
    try_array("[('v', '<f4', (4,))]", "(2, 3)", NULL);
    try_array("[('v', '<f4', (4,))]", "(3, 2)", "it has shape (3, 2)");
    try_array("'<f4'", "(3, 2, 4)", "it has shape (3, 2, 4), in 96 bytes, and binding 'x' has shape (2, 3, 4)");
    try_array("'<f4'", "(2, 12)", "it has shape (2, 12)");
    save_typed("graph", WRP_F32, 3, 8, 0);
    try_array("'<f4'", "(8, 3)", NULL);
    try_array("'<f4'", "(3, 8)", "has shape (8, 3)");
    save_typed("graph", WRP_F32, 1, 24, 0);
    try_array("'<f4'", "(3, 8)", NULL);
    put_file(in_scratch("x.npy"), array_of("'<f4'", "(1,)", WORDS(0)));
    EXITS(1, "in 4 bytes, and binding 'x' has shape (24,), in 96 bytes", "$WRP run $T/graph --set x=$T/x.npy");
    EXITS(1, "has 96 bytes, not 95", "truncate -s 95 $T/x.bin && $WRP run $T/graph --set x=$T/x.bin");
}

TEST(typed_bindings, get_and_inspect_give_the_type_and_shape) {
    save_typed("graph", WRP_F32, 4, 2, 3);
    put_file(in_scratch("in.npy"), array_of("'|u1'", "(96,)", (wrp_bytes){zeros, sizeof zeros}));
    EXITS(0, "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 4), }",
          "$WRP run $T/graph --set x=$T/in.npy --get x=$T/x.npy && tail -c +11 $T/x.npy");
    cr_assert_eq(contents(in_scratch("x.npy")).size, 128 + 96);
    EXITS(0, "96 bytes, [2 x 3] of 4 x f32\n", "$WRP inspect $T/graph");
    EXITS(0, "with checksums\n", "$WRP inspect $T/graph");
    EXITS(0, "no checksums\n", "$WRP inspect " CORPUS "if_else/graph");
    save_typed("graph", WRP_BF16, 1, 48, 0);
    EXITS(0, "'<u2', 'fortran_order': False, 'shape': (48,)",
          "$WRP run $T/graph --get x=$T/x.npy && tail -c +11 $T/x.npy");
}

TEST(typed_bindings, diff_compares_types_where_both_files_have_them) {
    save_typed("a", WRP_F32, 4, 2, 3);
    save_typed("b", WRP_I32, 4, 3, 2);
    EXITS(1, "binding 'x':\n  shape[0]: 2 -> 3\n  shape[1]: 3 -> 2\n  type: f32 -> i32\n1 difference",
          "$WRP diff $T/a $T/b");
    wrp_bytes metadata = JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("x"), WORDS(1));
    wrp_bytes untyped = wrp_file_of(metadata, JOIN(WORDS(1, REGION(1, 96)), {zeros, sizeof zeros}),
                                    WORDS(1, CONTROL(7, 1, 0, 0, 0, 0)));
    put_file(in_scratch("c.wrp"), untyped);
    EXITS(0,
          "note: only A has checksums\nnote: only A gives the type and shape of 1 binding, so those are not "
          "compared\nthe same",
          "$WRP diff $T/a $T/c");
    EXITS(0, "only B gives the type", "$WRP diff $T/c $T/a");
    put_file(in_scratch("c.wrp"),
             wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 0, 0), str("x"), WORDS(NONE)), WORDS(0), WORDS(0)));
    EXITS(1, "binding 'x':\n  region: ", "$WRP diff $T/a $T/c");
}
