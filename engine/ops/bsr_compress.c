/* Sorts and merges each row of a block-sparse-row matrix, in place. */
#include "engine/base/options.h"
#include "engine/ops/operands.h"

typedef wrp_bsr_compress_op op_fields;
typedef wrp_bsr_compress_desc op_call;

static const wrp_field fields[] = {
    WRP_FIELD(8, I32, row_count),      WRP_FIELD(12, I32, column_count),     WRP_FIELD(16, I32, block_scalars),
    WRP_FIELD(20, I32, scalar_size),   WRP_FIELD(24, I32, sum_type),         WRP_FIELD(28, I32, capacity),
    WRP_FIELD(32, FLAG, drops_zeros),  WRP_FIELD(33, FLAG, packs),           WRP_FIELD(34, FLAG, moves_blocks),
    WRP_FIELD(40, BITS, nonzero_bits), WRP_OPERAND(48, 64, row_starts, I32), WRP_OPERAND(52, 72, row_lengths, I32),
    WRP_OPERAND(56, 80, cols, I32),    WRP_OPERAND(60, 88, blocks, NO_TYPE), WRP_END};

/* Given a size or type that it has no code for, Warp skips the operation and reports success. */
static wrp_status check_scalars(const op_fields *op, wrp_error *err) {
    if (!wrp_is_power_of_two(op->scalar_size) || op->scalar_size > sizeof(uint64_t))
        return WRP_FAIL(err, WRP_MALFORMED, "scalar_size is %" PRIu64 ", not 1, 2, 4 or 8", op->scalar_size);
    if (!op->moves_blocks || (op->sum_type == WRP_SUM_OF_F32 && op->scalar_size == sizeof(float)) ||
        (op->sum_type == WRP_SUM_OF_F64 && op->scalar_size == sizeof(double)))
        return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "sum_type %" PRIu64 " with scalar_size %" PRIu64 " is neither f32 nor f64",
                    op->sum_type, op->scalar_size);
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    if (!op->row_count) return WRP_FAIL(err, WRP_MALFORMED, "row_count is 0");
    if (wrp_ref_present(op->blocks)) WRP_TRY(check_scalars(op, err));
    WRP_ADD_ARRAY(row_starts, op->row_count + 1, 4, op->packs ? WRP_UPDATES : WRP_READS);
    if (!op->packs || wrp_ref_present(op->row_lengths))
        WRP_ADD_ARRAY(row_lengths, op->row_count, 4, op->packs ? WRP_READS : WRP_UPDATES);
    if (op->capacity || wrp_ref_present(op->cols)) WRP_ADD_ARRAY(cols, op->capacity, 4, WRP_UPDATES);
    WRP_ADD_OPTIONAL_ARRAY(blocks, op->capacity, op->block_scalars * op->scalar_size,
                           op->moves_blocks ? WRP_UPDATES : WRP_READS);
    footprint->scratch_size = op->capacity * (WRP_BSR_ENTRY_SIZE + wrp_compress_moved_size(op)) + 8 * op->row_count;
    return WRP_OK;
}

static uint64_t nonzero_bits_of(wrp_type type) {
    bool has_negative_zero = type == WRP_F16 || type == WRP_BF16 || type == WRP_F32 || type == WRP_F64;
    return UINT64_MAX >> (64 - 8 * wrp_type_size(type) + has_negative_zero);
}

static wrp_status take_blocks(const wrp_view *blocks, op_fields *op, wrp_error *err) {
    uint64_t scalars = wrp_scalar_count(blocks);
    if (wrp_view_is_null(blocks)) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the flags need blocks, which is absent");
    if (op->moves_blocks)
        WRP_TRY_AT(wrp_type_must_be(blocks->type, WRP_TYPE_BIT(WRP_F32) | WRP_TYPE_BIT(WRP_F64), "f32 or f64",
                                    WRP_INVALID_ARGUMENT, err),
                   err, "blocks");
    if (op->capacity && (!scalars || scalars % op->capacity))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%" PRIu64 " scalars are not %" PRIu64 " blocks", scalars,
                        op->capacity);
    op->block_scalars = op->capacity ? scalars / op->capacity : 0;
    op->scalar_size = wrp_type_size(blocks->type);
    op->sum_type = op->moves_blocks && blocks->type == WRP_F64 ? WRP_SUM_OF_F64 : WRP_SUM_OF_F32;
    op->nonzero_bits = op->drops_zeros ? nonzero_bits_of(blocks->type) : 0;
    return WRP_OK;
}

static wrp_status from_call(const void *given, void *decoded, wrp_trivial_call *trivial, wrp_error *err) {
    const op_call *call = given;
    op_fields *op = decoded;
    WRP_TRY(wrp_flags_check(call->flags, WRP_COMPRESS_PACK | WRP_COMPRESS_DROP_ZEROS | WRP_COMPRESS_MOVE_BLOCKS,
                            "compress", err));
    WRP_TRY(wrp_optional_must_hold(&call->row_lengths, call->row_count, "row_lengths", err));
    op->row_count = call->row_count;
    op->column_count = call->column_count;
    op->capacity = wrp_scalar_count(&call->cols);
    op->packs = (call->flags & WRP_COMPRESS_PACK) != 0;
    op->drops_zeros = (call->flags & WRP_COMPRESS_DROP_ZEROS) != 0;
    op->moves_blocks = (call->flags & WRP_COMPRESS_MOVE_BLOCKS) != 0;
    trivial->is_trivial = !op->row_count;
    if (op->drops_zeros || op->moves_blocks) return take_blocks(&call->blocks, op, err);
    if (wrp_view_is_null(&call->blocks)) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "blocks is given, but no flag says what to do with it");
}

const wrp_op_desc wrp_op_bsr_compress = {.name = "bsr_compress",
                                         .fixed_size = 96,
                                         .struct_size = sizeof(op_fields),
                                         .fields = fields,
                                         .check = check,
                                         .call_size = sizeof(op_call),
                                         .from_call = from_call};
