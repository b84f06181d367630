/* Generated fills, copies and bindings through views, and copies to the host. */
#include "oracle/generate/builder.h"

/* In scalars. Mostly an axis steps over all the finer ones, but its elements may also share some or all of their bytes.
 */
static int64_t choose_stride(builder *b, int64_t covered, int64_t lanes) {
    uint32_t overlapping = rarely(b, 25, 3), gap = rarely(b, 50, 5);
    const int64_t strides[] = {covered + gap, 0, lanes * (1 + gap % 2), 1 + gap};
    return strides[overlapping];
}

/* It has no memory yet. */
static wrp_view choose_elements(builder *b) {
    wrp_view view = {.type = CHOOSE(b, wrp_type, WRP_U32, WRP_U8, WRP_U16, WRP_U64)};
    view.lanes = chance(b, 50) ? CHOOSE(b, uint32_t, 2, 3, 4, 9, 17) : 1;
    view.rank = 1 + (int32_t)choose(b, WRP_MAX_RANK);
    for (int32_t axis = 0; axis < view.rank; axis++)
        view.shape[axis] = view.rank == 1 ? choose_size(b, 1000) : 1 + choose(b, view.rank == 2 ? 12 : 3);
    return view;
}

static wrp_view take_strided(builder *b, wrp_view view) {
    int32_t finest = (int32_t)choose(b, (uint32_t)view.rank);
    int64_t covered = view.lanes;
    for (int32_t i = 0; i < view.rank; i++) {
        int32_t axis = (view.rank - 1 - i + finest) % view.rank;
        int64_t stride = choose_stride(b, covered, view.lanes);
        view.strides[axis] = (chance(b, 20) ? -stride : stride) * (int64_t)wrp_type_size(view.type);
        covered = view.shape[axis] && covered ? covered + (view.shape[axis] - 1) * stride : 0;
    }
    wrp_view span = TAKE(b, .type = view.type, .count = covered);
    view.buffer = span.buffer;
    view.offset = span.offset + (uint64_t)-reach_of_view(&view).start;
    return view;
}

static wrp_view choose_list(builder *b, int64_t count, int64_t extent) {
    /* Most flags are 0, and the operation itself may write over them. */
    if (chance_to_fail(b, 15)) return TAKE(b, .memory = FLAGS, .type = WRP_I32, .count = count);
    double beyond = chance_to_fail(b, 30) ? 0.2 : 0;
    return own_input(b, "indices", WRP_I32, count, -beyond, (double)extent + beyond);
}

void build_array_fill(builder *b) {
    wrp_array_fill_desc call = WRP_SIZED(wrp_array_fill_desc, .dst = take_strided(b, choose_elements(b)));
    call.value.size = element_size(&call.dst);
    call.value.data = choose_bytes(b, call.value.size);
    for (int32_t axis = 0; axis < call.dst.rank; axis++) {
        if (!chance(b, 35)) continue;
        int64_t count = choose_size(b, call.dst.rank == 1 ? 1500 : call.dst.rank == 2 ? 16 : 4);
        call.indices[axis] = choose_list(b, call.dst.shape[axis] ? count : 0, call.dst.shape[axis]);
    }
    call_beyond_warp(b, "array_fill", &call);
}

void build_strided_fill(builder *b) {
    wrp_view dst = take_strided(b, choose_elements(b));
    size_t size = CHOOSE(b, size_t, element_size(&dst), wrp_type_size(dst.type), 1);
    const uint8_t *bytes = choose_bytes(b, size);
    if (chance(b, 40))
        wrp_case_fill_byte(b->t, dst, bytes[0]);
    else
        wrp_case_fill(b->t, dst, bytes, size);
}

/* A view that has as many entries as `entries`, along some axes by way of a list. */
static wrp_view take_listed(builder *b, wrp_view entries, wrp_view *lists) {
    for (int32_t axis = 0; axis < entries.rank; axis++) {
        if (!chance(b, 30)) continue;
        int64_t extent = 1 + choose(b, entries.rank > 2 ? 3 : 12);
        lists[axis] = choose_list(b, entries.shape[axis], extent);
        entries.shape[axis] = extent;
    }
    return take_strided(b, entries);
}

static void copy_through_lists(builder *b, wrp_view entries) {
    wrp_array_copy_desc call = WRP_SIZED(wrp_array_copy_desc, .dst = WRP_NULL_ARRAY);
    call.dst = take_listed(b, entries, call.dst_indices);
    call.src = take_listed(b, entries, call.src_indices);
    wrp_case_call(b->t, "array_copy", &call);
}

void build_strided_copy(builder *b) {
    uint32_t how = choose(b, 5);
    wrp_view entries = choose_elements(b);
    if (how > 2) {
        copy_through_lists(b, entries);
        return;
    }
    wrp_view one = take_strided(b, entries), other = take_strided(b, entries);
    if (is_contiguous(&one)) {
        WRP_CALL(b->t, array_copy, .dst = one, .src = other);
        return;
    }
    if (how) other = TAKE(b, .type = entries.type, .count = (int64_t)(span_size(&one) / wrp_type_size(one.type)));
    wrp_case_copy(b->t, how == 2 ? other : one, how == 2 ? one : other);
}

void build_view_binding(builder *b) {
    /* Bindings are made last, when a temporary may be gone. */
    size_t temporary_count = b->temporary_count;
    b->temporary_count = 0;
    wrp_view view = take_strided(b, choose_elements(b));
    b->temporary_count = temporary_count;
    wrp_case_bind(b->t, own_name(b, "view"), view);
}

void build_host_copy(builder *b) {
    wrp_view on_device = take_strided(b, choose_elements(b));
    int64_t count = (int64_t)(span_size(&on_device) / wrp_type_size(on_device.type));
    if (chance(b, 25)) {
        wrp_view from = fixed_block(b, wrp_case_input, "from_host", on_device.type, count, 0, 256);
        wrp_case_copy(b->t, on_device, wrp_case_host(b->t, from));
        return;
    }
    const char *name = own_name(b, "on_host");
    wrp_view to = chance(b, 20) && !b->is_paused
                      ? wrp_case_alloc(b->t, name, on_device.type, count, WRP_ALLOC_HOST)
                      : wrp_case_host(b->t, wrp_case_output(b->t, name, on_device.type, count));
    wrp_case_copy(b->t, to, on_device);
}
