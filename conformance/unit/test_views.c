#include "conformance/unit/harness.h"

static wrp_view sheet(void) {
    return wrp_view_reshape(INTS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11), 2, (const int64_t[]){3, 4});
}

static void expect_layout(wrp_view view, uint64_t offset, int rank, const int64_t *shape, const int64_t *strides) {
    cr_assert_eq(view.offset, offset);
    cr_assert_eq(view.rank, rank);
    cr_assert_arr_eq(view.shape, shape, (size_t)rank * sizeof *shape);
    cr_assert_arr_eq(view.strides, strides, (size_t)rank * sizeof *strides);
}

#define LIST_OF(...) ((const int64_t[]){__VA_ARGS__})

TEST(views, shaping_gives_the_offsets_and_strides_expected) {
    wrp_view whole = sheet();
    expect_layout(whole, 0, 2, LIST_OF(3, 4), LIST_OF(16, 4));
    expect_layout(wrp_view_slice(whole, 1, 3, 2, -2), 12, 2, LIST_OF(3, 2), LIST_OF(16, -8));
    expect_layout(wrp_view_slice(whole, 0, 1, 5, 0), 16, 2, LIST_OF(5, 4), LIST_OF(0, 4));
    expect_layout(wrp_view_select(whole, 1, 2), 8, 1, LIST_OF(3), LIST_OF(16));
    expect_layout(wrp_view_select(whole, 0, 2), 32, 1, LIST_OF(4), LIST_OF(4));
    expect_layout(wrp_view_transpose(whole, 0, 1), 0, 2, LIST_OF(4, 3), LIST_OF(4, 16));
    expect_layout(wrp_view_retype(whole, WRP_F32, 3), 0, 1, LIST_OF(4), LIST_OF(12));
    expect_layout(wrp_view_bytes(whole.buffer, 5, 7), 5, 1, LIST_OF(7), LIST_OF(1));
}

TEST(views, a_gradient_is_sliced_with_its_array) {
    wrp_view all = INTS(0, 0, 0, 0, 0, 0, 0, 0);
    wrp_view pair = wrp_view_with_grad(wrp_view_slice(all, 0, 0, 3, 1), wrp_view_slice(all, 0, 5, 3, 1));
    wrp_view sliced = wrp_view_slice(pair, 0, 2, 1, 1);
    cr_assert_eq(sliced.offset, 8);
    cr_assert_eq(sliced.grad_offset, 28);
}

TEST(views, an_impossible_view_is_refused_with_its_first_cause) {
    wrp_view whole = sheet(), row = wrp_view_select(whole, 0, 0), huge = whole;
    huge.strides[0] = INT64_MAX;
    const struct {
        wrp_view view;
        const char *words;
    } cases[] = {
        {wrp_view_of(NULL, WRP_I32), "NULL buffer"},
        {wrp_view_slice(row, 0, 2, 3, 1), "sliced beyond"},
        {wrp_view_slice(row, 0, 1, 3, -1), "sliced beyond"},
        {wrp_view_slice(row, 0, 0, INT64_MAX, INT64_MAX), "sliced beyond"},
        {wrp_view_transpose(wrp_view_slice(row, 0, 9, 1, 1), 0, 0), "sliced beyond"},
        {wrp_view_transpose(row, 0, 1), "axis"},
        {wrp_view_select(row, 0, 0), "impossible"},
        {wrp_view_reshape(whole, 1, LIST_OF(11)), "do not add up"},
        {wrp_view_retype(whole, WRP_F64, 5), "do not add up"},
        {wrp_view_retype(wrp_view_transpose(whole, 0, 1), WRP_U8, 1), "not contiguous"},
        {wrp_view_with_grad(whole, row), "gradient"},
        {wrp_view_bytes(whole.buffer, 45, 4), "needs 4 bytes at offset 45, but its buffer has 48"},
        {wrp_view_bytes(whole.buffer, UINT64_MAX, 2), "its buffer has 48"},
        {huge, "overflows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(wrp_fill_byte(stream, cases[i].view, 1, &err), WRP_INVALID_ARGUMENT, cases[i].words);
    cr_assert_eq(peek(whole, 11), 11);
}

TEST(views, a_negative_stride_may_not_reach_before_the_buffer) {
    wrp_view view = INTS(1, 2, 3);
    view.strides[0] = -4;
    view.offset = 4;
    REFUSED(add(view, 1), WRP_INVALID_ARGUMENT, "starts 4 bytes before its buffer");
}

TEST(views, copies_and_fills_refuse_what_they_cannot_do) {
    wrp_view whole = sheet(), flat = wrp_view_retype(whole, WRP_I32, 1), three = INTS(0, 0, 0);
    REFUSED(wrp_copy(stream, three, wrp_view_slice(flat, 0, 0, 4, 2), &err), WRP_INVALID_ARGUMENT,
            "dst has 12 bytes and src has 16");
    REFUSED(wrp_write(stream, wrp_view_select(whole, 1, 0), "twelve bytes", 12, &err), WRP_UNSUPPORTED,
            "dst: a strided view");
    REFUSED(wrp_fill(stream, wrp_view_select(whole, 1, 0), "abc", 3, &err), WRP_INVALID_ARGUMENT,
            "an element of dst has 4 bytes");
    REFUSED(wrp_copy(stream, three, flat, &err), WRP_INVALID_ARGUMENT, "dst has 12 bytes and src has 48");
    REFUSED(wrp_copy(stream, wrp_view_slice(flat, 0, 0, 4, 1), wrp_view_slice(flat, 0, 3, 4, 1), &err),
            WRP_INVALID_ARGUMENT, "overlap");
    REFUSED(wrp_fill(stream, three, "abcde", 5, &err), WRP_INVALID_ARGUMENT, "no multiple");
    REFUSED(wrp_fill(stream, three, "", 0, &err), WRP_INVALID_ARGUMENT, "pattern is empty");
    REFUSED(wrp_write(stream, three, "abcd", 4, &err), WRP_INVALID_ARGUMENT, "the data has 4");
}

TEST(views, a_buffer_of_another_device_is_refused) {
    wrp_device *other;
    OK(wrp_device_open(NULL, &other, &err));
    REFUSED(wrp_fill_byte(wrp_device_stream(other), INTS(1), 0, &err), WRP_INVALID_ARGUMENT, "another device");
    wrp_device_release(other);
}
