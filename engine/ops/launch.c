/* Calls a kernel, forward or backward. */
#include "engine/ops/array_arguments.h"
#include "wrp_kernel.h"

typedef wrp_launch_op op_fields;

enum {
    LARGEST_ALIGNMENT = 256
};

static const wrp_field fields[] = {WRP_FIELD(8, U32, extents[0]),
                                   WRP_FIELD(12, U32, extents[1]),
                                   WRP_FIELD(16, U32, extents[2]),
                                   WRP_FIELD(20, U32, extents[3]),
                                   WRP_FIELD(24, I32, rank),
                                   WRP_FIELD(28, U64, thread_count),
                                   WRP_FIELD(36, U64, grid_threads),
                                   WRP_FIELD(44, U32, max_blocks),
                                   WRP_FIELD(48, U32, block_size),
                                   WRP_FIELD(52, U32, shared_size),
                                   WRP_FIELD(56, U32, looping),
                                   WRP_FIELD(60, FLAG, forward),
                                   WRP_FIELD(61, U8, cluster_size),
                                   WRP_FIELD_SINCE(1, 62, FLAG, fixed_bounds),
                                   WRP_END};

size_t wrp_bounds_size(const wrp_launch_op *launch) {
    uint64_t extents = launch->fixed_bounds ? WRP_MAX_RANK : launch->rank;
    return wrp_align_up(extents * sizeof(int32_t), sizeof(uint64_t)) + 2 * sizeof(uint64_t);
}

void wrp_bounds_pack(const wrp_launch_op *launch, uint8_t *bounds) {
    uint64_t repeat = launch->thread_count;
    for (uint64_t axis = 0; axis < launch->rank; axis++) {
        memcpy(bounds + axis * sizeof(int32_t), &launch->extents[axis], sizeof(int32_t));
        repeat /= launch->extents[axis];
    }
    uint64_t back[2] = {launch->thread_count, repeat};
    if (launch->fixed_bounds) back[0] = launch->rank, back[1] = launch->thread_count;
    memcpy(bounds + wrp_bounds_size(launch) - sizeof back, back, sizeof back);
}

void wrp_argument_put_values(const wrp_program *program, const wrp_argument *argument, uint8_t *copy) {
    for (uint32_t i = 0; i < argument->value_count; i++) {
        const wrp_named_value *value = &program->values.items[argument->values[i].value];
        memcpy(copy + argument->values[i].at, value->bytes, value->size);
    }
}

static wrp_status check_bounds(const op_fields *op, wrp_footprint *footprint, wrp_error *err) {
    if (op->rank < 1 || op->rank > WRP_MAX_RANK)
        return WRP_FAIL(err, WRP_MALFORMED, "the rank is %" PRIu64 ", outside 1 to %d", op->rank, WRP_MAX_RANK);
    if (!op->thread_count) {
        footprint->warning = "it has no threads, so it does nothing; Warp records no such launch";
        return WRP_OK;
    }
    uint64_t cells = 1;
    for (uint64_t axis = 0; axis < op->rank; axis++)
        if (!wrp_mul(cells, op->extents[axis], &cells))
            return WRP_FAIL(err, WRP_MALFORMED, "the product of the extents overflows");
    /* Otherwise a kernel divides by zero, or is given coordinates past its extents. */
    if (!cells || op->thread_count % cells)
        return WRP_FAIL(err, WRP_MALFORMED, "thread_count %" PRIu64 " is no multiple of the extents' product, %" PRIu64,
                        op->thread_count, cells);
    if (op->fixed_bounds && op->thread_count != cells)
        return WRP_FAIL(err, WRP_MALFORMED, "thread_count %" PRIu64 " is not the extents' product, %" PRIu64,
                        op->thread_count, cells);
    return WRP_OK;
}

static wrp_status check_named_values(const wrp_program *program, const wrp_argument *argument, wrp_error *err) {
    const wrp_patch *patch = argument->patches, *end = patch + argument->patch_count;
    uint64_t free_from = 0;
    for (uint32_t i = 0; i < argument->value_count; i++) {
        uint64_t at = argument->values[i].at;
        const wrp_named_value *value = &program->values.items[argument->values[i].value];
        while (patch < end && patch->at + sizeof(uint64_t) <= at) patch++;
        if (at < free_from || at + value->size > (patch < end ? patch->at : argument->size))
            return WRP_FAIL(err, WRP_MALFORMED,
                            "the value '%.200s' at %" PRIu64 " overlaps another relocation, or runs past the end",
                            value->name, at);
        free_from = at + value->size;
    }
    return WRP_OK;
}

static wrp_status check_argument(const wrp_argument *argument, wrp_footprint *footprint, wrp_error *err) {
    if (!wrp_is_power_of_two(argument->alignment) || argument->alignment > LARGEST_ALIGNMENT)
        return WRP_FAIL(err, WRP_MALFORMED, "the alignment is %" PRIu32 ", not a power of two up to %d",
                        argument->alignment, LARGEST_ALIGNMENT);
    for (uint32_t i = 0; i < argument->patch_count; i++) {
        const wrp_patch *patch = &argument->patches[i];
        if (!wrp_fits(patch->at, sizeof(uint64_t), argument->size))
            return WRP_FAIL(err, WRP_MALFORMED, "a relocation at %" PRIu32 " runs past its %" PRIu32 " bytes",
                            patch->at, argument->size);
        if (i && patch->at < patch[-1].at + sizeof(uint64_t))
            return WRP_FAIL(err, WRP_MALFORMED, "the relocations at %" PRIu32 " and %" PRIu32 " overlap", patch[-1].at,
                            patch->at);
        if (patch->kind == WRP_PATCH_ADDRESS)
            WRP_TRY(wrp_span_check(footprint->program, "a pointer", patch->target, 0, err));
    }
    WRP_TRY(check_named_values(footprint->program, argument, err));
    return wrp_argument_check_arrays(argument, footprint, err);
}

/* An adjoint takes the place that its argument has in the argument block, and is padded with zeros to fill it. Padding
 * must not complete an array that was not checked as one. */
static wrp_status check_adjoint_size(const wrp_argument *adjoint, const wrp_argument *argument, wrp_error *err) {
    if (adjoint->size > argument->size) return WRP_FAIL(err, WRP_MALFORMED, "it is larger than its argument");
    if (adjoint->size == argument->size || !adjoint->patch_count) return WRP_OK;
    if (adjoint->size == sizeof(wrp_array) &&
        adjoint->patches[adjoint->patch_count - 1].at <= offsetof(wrp_array, grad))
        return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "it is shorter than its argument, has relocations, and is not one array");
}

static wrp_status check(const void *decoded, wrp_footprint *footprint, wrp_error *err) {
    const op_fields *op = decoded;
    WRP_TRY(check_bounds(op, footprint, err));
    const wrp_kernel_entry *kernel = &footprint->program->kernels.items[op->kernel];
    if (!op->forward && !*kernel->backward_symbol)
        return WRP_FAIL(err, WRP_MALFORMED, "kernel '%.200s' has no backward entry point", kernel->key);
    for (uint32_t i = 0; i < wrp_launch_argument_count(op); i++) {
        bool adjoint = i >= op->param_count;
        uint32_t number = adjoint ? i - op->param_count : i;
        WRP_TRY_AT(check_argument(&op->arguments[i], footprint, err), err, "%s %" PRIu32,
                   adjoint ? "adjoint" : "argument", number);
        if (adjoint)
            WRP_TRY_AT(check_adjoint_size(&op->arguments[i], &op->arguments[number], err), err, "adjoint %" PRIu32,
                       number);
    }
    return WRP_OK;
}

const wrp_op_desc wrp_op_launch = {.name = "launch",
                                   .fixed_size = WRP_LAUNCH_FIXED_SIZE,
                                   .struct_size = sizeof(op_fields),
                                   .fields = fields,
                                   .check = check};
