/* The structure of a block-sparse-row matrix, from triplets. A mask in out_cols may reach past that span, up to the end
 * of its region; the backend checks that when it runs. */
#include "engine/base/options.h"
#include "engine/ops/operands.h"

typedef wrp_bsr_from_triplets_op op_fields;
typedef wrp_bsr_from_triplets_desc op_call;

static const wrp_field fields[] = {
    WRP_FIELD(8, I32, block_scalars),    WRP_FIELD(12, I32, scalar_size),        WRP_FIELD(16, I32, row_count),
    WRP_FIELD(20, I32, column_count),    WRP_FIELD(24, I32, capacity),           WRP_FIELD(28, FLAG, masked),
    WRP_FIELD(32, BITS, nonzero_bits),   WRP_OPERAND(40, 80, live_count, I32),   WRP_OPERAND(44, 88, rows, I32),
    WRP_OPERAND(48, 96, cols, I32),      WRP_OPERAND(52, 104, blocks, NO_TYPE),  WRP_OPERAND(56, 112, ends, I32),
    WRP_OPERAND(60, 120, order, I32),    WRP_OPERAND(64, 128, row_starts, I32),  WRP_OPERAND(68, 136, row_lengths, I32),
    WRP_OPERAND(72, 144, out_cols, I32), WRP_OPERAND(76, 152, block_total, I32), WRP_END};

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    wrp_access matrix = op->masked ? WRP_UPDATES : WRP_WRITES;
    WRP_ADD_OPTIONAL_ARRAY(live_count, 1, 4, WRP_READS);
    WRP_ADD_ARRAY(rows, op->capacity, 4, WRP_READS);
    WRP_ADD_ARRAY(cols, op->capacity, 4, WRP_READS);
    WRP_ADD_OPTIONAL_ARRAY(blocks, op->capacity, op->block_scalars * op->scalar_size, WRP_READS);
    WRP_ADD_ARRAY(ends, op->capacity, 4, WRP_WRITES);
    WRP_ADD_ARRAY(order, op->capacity, 4, WRP_WRITES);
    WRP_ADD_ARRAY(row_starts, op->row_count + 1, 4, matrix);
    WRP_ADD_OPTIONAL_ARRAY(row_lengths, op->row_count, 4, WRP_READS);
    WRP_ADD_ARRAY(out_cols, op->capacity, 4, matrix);
    WRP_ADD_OPTIONAL_ARRAY(block_total, 1, 4, WRP_WRITES);
    /* Warp works in its outputs while it still reads. */
    footprint->warp_differs = wrp_writes_overlap(footprint, 0);
    footprint->scratch_size = op->capacity * (WRP_BSR_ENTRY_SIZE + 4);
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    (void)trivial; /* with no triplets, there are still rows to empty */
    const op_call *call = given;
    op_fields *op = decoded;
    WRP_TRY(wrp_flags_check(call->flags, WRP_TRIPLETS_MASKED, "triplet", err));
    WRP_TRY(wrp_views_must_match(&call->rows, &call->cols, "rows and cols", err));
    WRP_TRY(wrp_optional_must_hold(&call->live_count, 1, "live_count", err));
    WRP_TRY(wrp_optional_must_hold(&call->row_lengths, call->row_count, "row_lengths", err));
    WRP_TRY(wrp_optional_must_hold(&call->block_total, 1, "block_total", err));
    op->capacity = wrp_scalar_count(&call->rows);
    uint64_t scalars = wrp_scalar_count(&call->blocks);
    if (op->capacity && (scalars % op->capacity || (!scalars && !wrp_view_is_null(&call->blocks))))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%" PRIu64 " scalars are not %" PRIu64 " blocks", scalars,
                        op->capacity);
    op->block_scalars = op->capacity ? scalars / op->capacity : 0;
    op->scalar_size = wrp_type_size(call->blocks.type);
    op->row_count = call->row_count;
    op->column_count = call->column_count;
    op->masked = call->flags & WRP_TRIPLETS_MASKED;
    op->nonzero_bits = call->nonzero_bits;
    return WRP_OK;
}

const wrp_op_desc wrp_op_bsr_from_triplets = {.name = "bsr_from_triplets",
                                              .fixed_size = 160,
                                              .struct_size = sizeof(op_fields),
                                              .fields = fields,
                                              .check = check,
                                              .call_size = sizeof(op_call),
                                              .from_call = from_call};
