/* Copies between strided or indexed views. All is read first, and of two writes to a byte the later in row-major order
 * wins. */
#include "engine/ops/elements.h"
#include "engine/ops/operands.h"

typedef wrp_array_copy_op op_fields;
typedef wrp_array_copy_desc op_call;

#define AXIS(at, side, n)                                                                                         \
    WRP_FIELD((at) + 16 + 4 * (n), I32, side##_shape[n]), WRP_FIELD((at) + 32 + 4 * (n), I32, side##_strides[n]), \
        WRP_OPERAND((at) + 48 + 4 * (n), (at) + 64 + 8 * (n), side##_indices[n], I32)
#define SIDE(at, side)                                                                                     \
    WRP_ANY_VIEW_OPERAND(at, (at) + 8, side), WRP_FIELD((at) + 4, U8, side##_reversed), AXIS(at, side, 0), \
        AXIS(at, side, 1), AXIS(at, side, 2), AXIS(at, side, 3)

static const wrp_field fields[] = {WRP_FIELD(8, U32, element_size),
                                   WRP_FIELD(12, U8, rank),
                                   WRP_FIELD(16, I32, counts[0]),
                                   WRP_FIELD(20, I32, counts[1]),
                                   WRP_FIELD(24, I32, counts[2]),
                                   WRP_FIELD(28, I32, counts[3]),
                                   SIDE(32, dst),
                                   SIDE(128, src),
                                   WRP_END};

static const wrp_element_names dst_names = {"dst",
                                            {"dst_indices[0]", "dst_indices[1]", "dst_indices[2]", "dst_indices[3]"}};
static const wrp_element_names src_names = {"src",
                                            {"src_indices[0]", "src_indices[1]", "src_indices[2]", "src_indices[3]"}};

wrp_elements wrp_copy_target(const op_fields *op) {
    return (wrp_elements){&dst_names, op->dst,          op->dst_indices, op->dst_shape,    op->dst_strides,
                          op->counts, op->dst_reversed, op->rank,        op->element_size, false};
}

wrp_elements wrp_copy_source(const op_fields *op) {
    return (wrp_elements){&src_names, op->src,          op->src_indices, op->src_shape,    op->src_strides,
                          op->counts, op->src_reversed, op->rank,        op->element_size, false};
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    wrp_elements dst = wrp_copy_target(op), src = wrp_copy_source(op);
    if (!op->element_size) return WRP_FAIL(err, WRP_MALFORMED, "element_size is 0");
    WRP_TRY(wrp_elements_check(&dst, WRP_WRITES, footprint, err));
    WRP_TRY(wrp_elements_check(&src, WRP_READS, footprint, err));
    WRP_TRY(wrp_elements_check_rewriting(&dst, err));
    /* Two entries for each step of an axis with a list, and then the source, which rebinding can lay over dst. */
    wrp_walk walk = wrp_walk_of(&dst);
    for (size_t axis = 0; axis < op->rank; axis++)
        if (wrp_ref_present(op->dst_indices[axis]) || wrp_ref_present(op->src_indices[axis]))
            footprint->scratch_size += 2 * sizeof(int32_t) * walk.steps[axis];
    if (wrp_add(footprint->scratch_size, walk.visits * op->element_size, &footprint->scratch_size)) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "the size of its scratch overflows");
}

static wrp_status check_alike(const op_call *call, const wrp_taken_view *dst, const wrp_taken_view *src,
                              wrp_error *err) {
    if (call->dst.rank != call->src.rank || wrp_element_size(&call->dst) != wrp_element_size(&call->src))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "dst has rank %" PRId32 " and elements of %" PRIu64 " bytes, and src has rank %" PRId32
                        " and %" PRIu64,
                        call->dst.rank, wrp_element_size(&call->dst), call->src.rank, wrp_element_size(&call->src));
    for (int axis = 0; axis < call->dst.rank; axis++)
        if (dst->counts[axis] != src->counts[axis])
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                            "along axis %d, dst has %" PRIu64 " entries and src has %" PRIu64, axis, dst->counts[axis],
                            src->counts[axis]);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    wrp_taken_view dst, src;
    WRP_TRY(wrp_view_take(&call->dst, call->dst_indices, &dst_names, &dst, err));
    WRP_TRY(wrp_view_take(&call->src, call->src_indices, &src_names, &src, err));
    WRP_TRY(check_alike(call, &dst, &src, err));
    trivial->is_trivial = dst.is_empty;
    if (dst.is_empty) return WRP_OK;
    op->element_size = wrp_element_size(&call->dst);
    op->rank = (uint64_t)call->dst.rank;
    op->dst_reversed = dst.reversed;
    op->src_reversed = src.reversed;
    for (size_t axis = 0; axis < op->rank; axis++) {
        op->counts[axis] = dst.counts[axis];
        op->dst_shape[axis] = dst.shape[axis], op->dst_strides[axis] = dst.strides[axis];
        op->src_shape[axis] = src.shape[axis], op->src_strides[axis] = src.strides[axis];
    }
    wrp_elements target = wrp_copy_target(op);
    return wrp_elements_check_rewriting(&target, err);
}

const wrp_op_desc wrp_op_array_copy = {.name = "array_copy",
                                       .fixed_size = 224,
                                       .struct_size = sizeof(op_fields),
                                       .fields = fields,
                                       .check = check,
                                       .call_size = sizeof(op_call),
                                       .from_call = from_call,
                                       .since_wrpx = 2};
