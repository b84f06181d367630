/* Stores one value in each element of a strided view, or in those that a list for each axis chooses. */
#include "engine/ops/fill_layout.h"
#include "engine/ops/operands.h"

typedef wrp_array_fill_op op_fields;
typedef wrp_array_fill_desc op_call;

enum {
    /* Bytes written for each byte of the operands. Only elements that share memory can make it more than 1. */
    MOST_REWRITING = 256
};

#define AXIS(n)                                                                       \
    WRP_FIELD(48 + 4 * (n), I32, shape[n]), WRP_FIELD(64 + 4 * (n), I32, strides[n]), \
        WRP_FIELD(32 + 4 * (n), I32, counts[n]), WRP_OPERAND(80 + 4 * (n), 96 + 8 * (n), indices[n], I32)

static const wrp_field fields[] = {WRP_ANY_VIEW_OPERAND(8, 16, dst),
                                   WRP_FIELD(12, U32, value_size),
                                   WRP_FIELD(24, U8, rank),
                                   WRP_FIELD(25, U8, flags),
                                   AXIS(0),
                                   AXIS(1),
                                   AXIS(2),
                                   AXIS(3),
                                   WRP_TAIL(value),
                                   WRP_END};

static const char *const list_names[WRP_MAX_RANK] = {"indices[0]", "indices[1]", "indices[2]", "indices[3]"};

static uint64_t tail_size(const void *decoded, uint64_t available) {
    (void)available;
    return ((const op_fields *)decoded)->value_size;
}

static wrp_status check_axis(const op_fields *op, size_t axis, wrp_error *err) {
    bool has_list = wrp_ref_present(op->indices[axis]);
    if (axis >= op->rank) {
        if (!has_list && !op->shape[axis] && !op->strides[axis] && !op->counts[axis]) return WRP_OK;
        return WRP_FAIL(err, WRP_MALFORMED, "axis %zu is in use, and the rank is %" PRIu64, axis, op->rank);
    }
    if (!op->shape[axis] || !op->counts[axis]) return WRP_FAIL(err, WRP_MALFORMED, "axis %zu has no entries", axis);
    if (has_list || op->counts[axis] == op->shape[axis]) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "axis %zu has no list, but fills %" PRIu64 " of its %" PRIu64 " entries", axis,
                    op->counts[axis], op->shape[axis]);
}

static wrp_status check_rewriting(const op_fields *op, wrp_error *err) {
    uint64_t written, operands = wrp_fill_reach(op);
    for (size_t axis = 0; axis < op->rank; axis++)
        if (wrp_ref_present(op->indices[axis])) operands += 4 * op->counts[axis];
    if (wrp_mul(wrp_fill_walk_of(op).visits, op->value_size, &written) && (written - 1) / MOST_REWRITING < operands)
        return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "the elements of dst overlap so much that it would write over %d times its %" PRIu64 " bytes",
                    MOST_REWRITING, operands);
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    if (op->flags) return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown flags 0x%" PRIx64 "; use a newer wrp", op->flags);
    if (op->rank < 1 || op->rank > WRP_MAX_RANK)
        return WRP_FAIL(err, WRP_MALFORMED, "the rank is %" PRIu64 ", outside 1 to %d", op->rank, WRP_MAX_RANK);
    if (!op->value_size) return WRP_FAIL(err, WRP_MALFORMED, "value_size is 0");
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) WRP_TRY(check_axis(op, axis, err));
    WRP_TRY(wrp_footprint_add(footprint, "dst", op->dst, wrp_fill_reach(op), WRP_WRITES, err));
    wrp_fill_walk walk = wrp_fill_walk_of(op);
    for (size_t axis = 0; axis < op->rank; axis++) {
        if (!wrp_ref_present(op->indices[axis])) continue;
        WRP_TRY(
            wrp_footprint_add(footprint, list_names[axis], op->indices[axis], 4 * op->counts[axis], WRP_READS, err));
        if (wrp_spans_overlap(footprint->spans, &footprint->spans[footprint->span_count - 1]))
            footprint->warning = "a list lies within dst; wrp reads it first, and Warp while it writes";
        footprint->scratch_size += 4 * walk.steps[axis];
    }
    return check_rewriting(op, err);
}

static wrp_status take_axis(const op_call *call, int axis, op_fields *op, wrp_error *err) {
    const wrp_view *list = &call->indices[axis];
    if (axis >= call->dst.rank) {
        if (wrp_view_is_null(list)) return WRP_OK;
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s is given, and dst has rank %" PRId32, list_names[axis],
                        call->dst.rank);
    }
    op->shape[axis] = (uint64_t)call->dst.shape[axis];
    op->strides[axis] = op->shape[axis] > 1 ? (uint64_t)call->dst.strides[axis] : 0;
    op->counts[axis] = wrp_view_is_null(list) ? op->shape[axis] : wrp_scalar_count(list);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    if (wrp_view_is_null(&call->dst)) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "dst is absent");
    if (!call->value.data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the value is NULL");
    if (call->value.size != wrp_element_size(&call->dst))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the value has %zu bytes, and an element of dst has %" PRIu64,
                        call->value.size, wrp_element_size(&call->dst));
    op->rank = (uint64_t)call->dst.rank;
    op->value = call->value;
    op->value_size = call->value.size;
    for (int axis = 0; axis < WRP_MAX_RANK; axis++) WRP_TRY(take_axis(call, axis, op, err));
    for (size_t axis = 0; axis < op->rank; axis++) trivial->is_trivial |= !op->counts[axis];
    if (trivial->is_trivial) return WRP_OK;
    /* These are beyond this release, where what only check() finds is the caller's mistake. */
    for (size_t axis = 0; axis < op->rank; axis++) {
        if (op->shape[axis] > INT32_MAX || op->strides[axis] > INT32_MAX || op->counts[axis] > INT32_MAX)
            return WRP_FAIL(err, WRP_UNSUPPORTED, "the extent, stride or list of axis %zu is not below 2^31", axis);
        if (!op->shape[axis]) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "axis %zu has no entries to choose", axis);
    }
    return check_rewriting(op, err);
}

const wrp_op_desc wrp_op_array_fill = {.name = "array_fill",
                                       .fixed_size = 128,
                                       .struct_size = sizeof(op_fields),
                                       .fields = fields,
                                       .tail_size = tail_size,
                                       .check = check,
                                       .call_size = sizeof(op_call),
                                       .from_call = from_call};
