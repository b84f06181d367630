/* The structure of a block-sparse-row matrix's transpose. Where padded rows are read from memory, dst_cols and origin
 * may be written past their spans, up to the end of their regions; the backend checks that when it runs. */
#include "engine/ops/operands.h"

typedef wrp_bsr_transpose_op op_fields;
typedef wrp_bsr_transpose_desc op_call;

static const wrp_field fields[] = {WRP_FIELD(8, I32, row_count),
                                   WRP_FIELD(12, I32, column_count),
                                   WRP_FIELD(16, I32, capacity),
                                   WRP_OPERAND(20, 52, src_starts, I32),
                                   WRP_OPERAND(24, 60, src_lengths, I32),
                                   WRP_OPERAND(28, 68, src_cols, I32),
                                   WRP_OPERAND(32, 76, dst_starts, I32),
                                   WRP_OPERAND(36, 84, dst_lengths, I32),
                                   WRP_OPERAND(40, 92, dst_cols, I32),
                                   WRP_OPERAND(44, 100, origin, I32),
                                   WRP_OPERAND(48, 108, status, I32),
                                   WRP_TAIL(padded_starts),
                                   WRP_END};

/* Nothing but the record's size says that there is a tail. */
static uint64_t tail_size(const void *decoded, uint64_t available) {
    const op_fields *op = decoded;
    uint64_t size = 4 * (op->column_count + 1);
    return wrp_ref_present(op->dst_lengths) && available >= size ? size : 0;
}

static wrp_status count_slots(wrp_bytes starts, uint64_t *slots, wrp_error *err) {
    int32_t previous = 0, start;
    for (size_t at = 0; at < starts.size; at += sizeof start, previous = start) {
        memcpy(&start, (const uint8_t *)starts.data + at, sizeof start);
        if (start < previous)
            return WRP_FAIL(err, WRP_MALFORMED, "padded_starts[%zu] is %" PRId32 ", below %" PRId32, at / sizeof start,
                            start, previous);
        *slots = (uint64_t)start;
    }
    return WRP_OK;
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    uint64_t slots = op->capacity;
    WRP_TRY(count_slots(op->padded_starts, &slots, err));
    bool reads_starts = wrp_ref_present(op->dst_lengths) && !op->padded_starts.size;
    WRP_ADD_ARRAY(src_starts, op->row_count + 1, 4, WRP_READS);
    WRP_ADD_OPTIONAL_ARRAY(src_lengths, op->row_count, 4, WRP_READS);
    WRP_ADD_ARRAY(src_cols, op->capacity, 4, WRP_READS);
    WRP_ADD_ARRAY(dst_starts, op->column_count + 1, 4, reads_starts ? WRP_READS : WRP_WRITES);
    WRP_ADD_OPTIONAL_ARRAY(dst_lengths, op->column_count, 4, WRP_WRITES);
    WRP_ADD_ARRAY(dst_cols, slots, 4, WRP_WRITES);
    WRP_ADD_ARRAY(origin, WRP_MAX(op->capacity, slots), 4, WRP_WRITES);
    WRP_ADD_OPTIONAL_ARRAY(status, 1, 4, WRP_UPDATES);
    /* Warp works in its outputs while it still reads. */
    footprint->warp_differs = wrp_writes_overlap(footprint, 0);
    footprint->scratch_size = op->capacity * WRP_BSR_ENTRY_SIZE + 4 * (op->column_count + 1);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    (void)trivial; /* with no blocks, there are still rows to empty */
    const op_call *call = given;
    op_fields *op = decoded;
    WRP_TRY(wrp_optional_must_hold(&call->src_lengths, call->row_count, "src_lengths", err));
    WRP_TRY(wrp_optional_must_hold(&call->dst_lengths, call->column_count, "dst_lengths", err));
    WRP_TRY(wrp_optional_must_hold(&call->status, 1, "status", err));
    /* An empty buffer is no region, and yet it makes the result padded. */
    if (call->dst_lengths.rank && !wrp_ref_present(op->dst_lengths)) op->dst_lengths = op->dst_starts;
    op->row_count = call->row_count;
    op->column_count = call->column_count;
    op->capacity = wrp_scalar_count(&call->src_cols);
    return WRP_OK;
}

const wrp_op_desc wrp_op_bsr_transpose = {.name = "bsr_transpose",
                                          .fixed_size = 116,
                                          .struct_size = sizeof(op_fields),
                                          .fields = fields,
                                          .tail_size = tail_size,
                                          .check = check,
                                          .call_size = sizeof(op_call),
                                          .from_call = from_call};
