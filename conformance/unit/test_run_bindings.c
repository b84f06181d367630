/* wrp run on bindings that are views or named values. */
#include "conformance/unit/harness.h"
#include "oracle/support/npy.h"

static npy_array array_at(const char *name) {
    npy_array array;
    const char *refusal = array_decode(&memory, name, contents(in_scratch(name)), &array);
    cr_assert_null(refusal, "%s", refusal);
    return array;
}

static void expect_array(const char *name, const char *shape, const int32_t *values, size_t size) {
    npy_array array = array_at(name);
    cr_assert_str_eq(npy_shape_text(&memory, &array), shape);
    cr_assert_eq(array.data.size, size);
    cr_assert_arr_eq(array.data.data, values, size);
}

#define EXPECT_ARRAY(name, shape, ...) \
    expect_array(name, shape, (const int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

/* The views come first by name, so a dump that took a region's first binding would have their shapes. */
static void save_matrix(bool names_all) {
    wrp_view all = INTS(1, 2, 3, 4, 5, 6), matrix = wrp_view_reshape(all, 2, (int64_t[]){2, 3});
    begin();
    OK(LAUNCH(kernels(), "add", 6, wrp_arg_array(all), wrp_arg_named("amount", wrp_arg_i32(10))));
    OK(wrp_capture_bind(stream, "column", wrp_view_select(matrix, 1, 1), &err));
    OK(wrp_capture_bind(stream, "flipped", wrp_view_transpose(matrix, 0, 1), &err));
    if (names_all) OK(wrp_capture_bind(stream, "matrix", matrix, &err));
    OK(wrp_graph_save(end(), in_scratch("g"), NULL, &err));
}

TEST(run_bindings, views_and_values_are_set_and_got_in_their_own_shapes) {
    save_matrix(true);
    put_file(in_scratch("amount"), (wrp_bytes){&(int32_t){100}, 4});
    put_file(in_scratch("column"), (wrp_bytes){(int32_t[]){20, 50}, 8});
    EXITS(0, "",
          "$WRP run $T/g --set amount=$T/amount --set column=$T/column --get flipped=$T/flipped.npy "
          "--get amount=$T/amount.npy --dump $T/all && mv $T/all/r*.npy $T/region.npy");
    EXPECT_ARRAY("flipped.npy", "(3, 2)", 101, 104, 120, 150, 103, 106);
    EXPECT_ARRAY("region.npy", "(2, 3)", 101, 120, 103, 104, 150, 106);
    cr_assert_eq(array_at("amount.npy").type, WRP_I32);
    EXITS(0, "", "$WRP run $T/g --set amount=$T/amount.npy --get column=$T/column.npy");
    EXPECT_ARRAY("column.npy", "(2,)", 102, 105);
    EXITS(1, "binding 'amount' has 4 bytes, not 8", "$WRP run $T/g --set amount=$T/column");
    EXITS(1, "binding 'flipped' has shape (3, 2)", "$WRP run $T/g --set flipped=$T/region.npy");
}

TEST(run_bindings, a_region_that_only_views_name_is_dumped_as_bytes) {
    save_matrix(false);
    EXITS(0, "", "$WRP run $T/g --dump $T/all && mv $T/all/r*.npy $T/region.npy");
    EXPECT_ARRAY("region.npy", "(24,)", 11, 12, 13, 14, 15, 16);
}
