/* Generated fills through views. */
#include "oracle/generate/builder.h"

/* In scalars. Mostly an axis steps over all the finer ones, but its elements may also share some or all of their bytes.
 */
static int64_t choose_stride(builder *b, int64_t covered, int64_t lanes) {
    uint32_t overlapping = rarely(b, 25, 3), gap = rarely(b, 50, 5);
    const int64_t strides[] = {covered + gap, 0, lanes * (1 + gap % 2), 1 + gap};
    return strides[overlapping];
}

static wrp_view take_destination(builder *b) {
    wrp_view dst = {.type = CHOOSE(b, wrp_type, WRP_U32, WRP_U8, WRP_U16, WRP_U64)};
    dst.lanes = chance(b, 50) ? CHOOSE(b, uint32_t, 2, 3, 4, 9, 17) : 1;
    dst.rank = 1 + (int32_t)choose(b, WRP_MAX_RANK);
    int32_t finest = (int32_t)choose(b, (uint32_t)dst.rank);
    int64_t covered = dst.lanes;
    for (int32_t i = 0; i < dst.rank; i++) {
        int32_t axis = (dst.rank - 1 - i + finest) % dst.rank;
        dst.shape[axis] = dst.rank == 1 ? choose_size(b, 1000) : 1 + choose(b, dst.rank == 2 ? 12 : 3);
        int64_t stride = choose_stride(b, covered, dst.lanes);
        dst.strides[axis] = stride * (int64_t)wrp_type_size(dst.type);
        covered = dst.shape[axis] ? covered + (dst.shape[axis] - 1) * stride : 0;
    }
    wrp_view span = TAKE(b, .type = dst.type, .count = covered);
    dst.buffer = span.buffer;
    dst.offset = span.offset;
    return dst;
}

static wrp_view choose_list(builder *b, int32_t rank, int64_t extent) {
    int64_t count = choose_size(b, rank == 1 ? 1500 : rank == 2 ? 16 : 4);
    if (!extent) count = 0;
    /* Most flags are 0, and the fill itself may write over them. */
    if (chance_to_fail(b, 15)) return TAKE(b, .memory = FLAGS, .type = WRP_I32, .count = count);
    double beyond = chance_to_fail(b, 30) ? 0.2 : 0;
    return own_input(b, "indices", WRP_I32, count, -beyond, (double)extent + beyond);
}

void build_array_fill(builder *b) {
    wrp_array_fill_desc call = WRP_SIZED(wrp_array_fill_desc, .dst = take_destination(b));
    call.value.size = wrp_type_size(call.dst.type) * call.dst.lanes;
    call.value.data = choose_bytes(b, call.value.size);
    for (int32_t axis = 0; axis < call.dst.rank; axis++)
        if (chance(b, 35)) call.indices[axis] = choose_list(b, call.dst.rank, call.dst.shape[axis]);
    call_beyond_warp(b, "array_fill", &call);
}
