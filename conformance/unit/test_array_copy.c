/* What a copy through views refuses and costs, and bindings of views. The copies' results are the workloads'. */
#include "conformance/unit/array_fills.h"
#include "conformance/unit/wire.h"

#define COPY(...) wrp_array_copy(stream, &WRP_SIZED(wrp_array_copy_desc, __VA_ARGS__), &err)

TEST(array_copy, wrong_calls_are_refused_by_name) {
    wrp_view x = zeros(200), pair = INTS(7, 8), list = INTS(0, 200);
    REFUSED(COPY(.dst = x), WRP_INVALID_ARGUMENT, "array_copy: src is absent");
    REFUSED(COPY(.dst = x, .src = pair), WRP_INVALID_ARGUMENT, "along axis 0, dst has 200 entries and src has 2");
    REFUSED(COPY(.dst = x, .src = wrp_view_retype(x, WRP_U8, 1)), WRP_INVALID_ARGUMENT,
            "elements of 4 bytes, and src has rank 1 and 1");
    REFUSED(COPY(.dst = cube_over(x, 50, 4), .src = cube_over(x, 50, 0)), WRP_UNSUPPORTED, "over 256 times");
    REFUSED(COPY(.dst = x, .src = pair, .dst_indices = {list}), WRP_RUN_FAILED,
            "dst_indices[0][1] is 200, and the axis has 200 entries");
    cr_assert_eq(peek(x, 0), 0);
}

TEST(array_copy, repeats_take_no_time) {
    wrp_view x = zeros(16), list = zeros(1 << 14), source = INTS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);
    wrp_view cube = wrp_view_reshape(x, 4, (int64_t[]){2, 2, 2, 2}), ones = zeros(1 << 14);
    OK(wrp_write(stream, wrp_view_slice(ones, 0, (1 << 14) - 1, 1, 1), &(int32_t){1}, 4, &err));
    OK(COPY(.dst = cube, .dst_indices = {list, list, list, list}, .src = wrp_view_reshape(source, 4, cube.shape),
            .src_indices = {ones, list, ones, list}));
    OK(COPY(.dst = cube_over(wrp_view_slice(x, 0, 2, 1, 1), INT32_MAX, 0), .src = cube_over(source, INT32_MAX, 0)));
    for (int i = 0; i < 16; i++) cr_assert_eq(peek(x, i), i == 0 ? 11 : i == 2 ? 1 : 0, "x[%d]", i);
}

TEST(array_copy, a_read_and_a_binding_go_in_row_major_order) {
    wrp_view x = INTS(1, 2, 3, 4, 5, 6), view;
    wrp_view turned = wrp_view_slice(wrp_view_transpose(wrp_view_reshape(x, 2, (int64_t[]){2, 3}), 0, 1), 0, 2, 2, -2);
    int32_t got[4];
    OK(wrp_read(stream, turned, got, sizeof got, &err));
    cr_assert_arr_eq(got, ((int32_t[]){3, 6, 1, 4}), sizeof got);
    begin();
    OK(add(x, 10));
    OK(wrp_capture_bind(stream, "turned", turned, &err));
    OK(wrp_capture_bind(stream, "all", x, &err));
    OK(wrp_graph_save(end(), in_scratch("g"), NULL, &err));
    EXITS(0, "turned: r1, 16 bytes from offset 8 by strides (-8, 12), [2 x 2] of i32", "$WRP inspect $T/g");

    wrp_graph *graph = load(in_scratch("g"));
    wrp_view moved = INTS(0, 0, 0, 0, 0, 0);
    REFUSED(wrp_graph_rebind(graph, "turned", INTS(0, 0, 0, 0), &err), WRP_UNSUPPORTED, "names a view");
    OK(wrp_graph_rebind(graph, "all", moved, &err));
    OK(wrp_graph_set(graph, "turned", (int32_t[]){30, 60, 10, 40}, 16, &err));
    cr_assert_arr_eq(wrp_buffer_pointer(moved.buffer), ((int32_t[]){10, 0, 30, 40, 0, 60}), 24);
    OK(wrp_graph_view(graph, "turned", &view, &err));
    cr_assert(view.buffer == moved.buffer && view.offset == 8 && view.strides[0] == -8);
    wrp_buffer_release(view.buffer);
}

static wrp_bytes file_with_view(const char *name, uint64_t offset, uint64_t extent, int64_t stride) {
    return wrpx_file_of(JOIN(WORDS(2, 0, 0, 0, 1, 0, 0), str("x"), WORDS(1, 0, 0, 1), str(name),
                             WORDS(1, U64(offset), ARRAY_TYPE(WRP_I32, 1, 1, extent, 0, 0, 0), U64(stride), U64(0),
                                   U64(0), U64(0), 0, 0, 0)),
                        WORDS(1, REGION(1, 16), 1, 2, 3, 4), WORDS(0));
}

TEST(array_copy, a_view_in_a_file_stays_inside_its_region) {
    OK(open_bytes(file_with_view("v", 12, 2, -12)));
    REFUSED(open_bytes(file_with_view("v", 11, 2, -12)), WRP_MALFORMED, "it starts before its region");
    REFUSED(open_bytes(file_with_view("v", 4, 2, 12)), WRP_MALFORMED, "needs 16 bytes at offset 4");
    REFUSED(open_bytes(file_with_view("v", 0, 2, INT64_MIN)), WRP_MALFORMED, "not below 2^31");
    REFUSED(open_bytes(file_with_view("v", 0, 0, 4)), WRP_MALFORMED, "no elements");
    REFUSED(open_bytes(file_with_view("x", 0, 2, 8)), WRP_MALFORMED, "gives two bindings one name");
}
