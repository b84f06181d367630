/* wrp_launch: finds the kernel, packs its arguments and checks them against what the kernel declares. */
#include "engine/base/options.h"
#include "engine/format/signature.h"
#include "engine/graph/arguments.h"
#include "engine/graph/issue.h"
#include "engine/graph/module.h"
#include "wrp_kernel.h"

enum {
    MOST_PARAMETERS = UINT16_MAX / 2
};

static wrp_status use_kernel(wrp_plan *plan, wrp_module *module, const char *name, uint32_t *index, wrp_error *err) {
    wrp_program *program = &plan->program;
    wrp_kernel_entry kernel = {.block_size = 1};
    WRP_TRY(wrp_plan_use_module(plan, module, &kernel.module, err));
    *index = wrp_program_find_kernel(program, kernel.module, wrp_text_bytes(name));
    if (*index != WRP_MAP_ABSENT) return WRP_OK;

    const wrp_backend *backend = plan->device->backend;
    WRP_TRY(wrp_name_check(wrp_text_bytes(name), &program->limits, "its name", WRP_INVALID_ARGUMENT, err));
    kernel.key = wrp_arena_format(&program->arena, "%s", name);
    kernel.forward_symbol = wrp_arena_format(&program->arena, "%s%s", name, backend->forward_suffix);
    kernel.backward_symbol = wrp_arena_format(&program->arena, "%s%s", name, backend->backward_suffix);
    if (!kernel.key || !kernel.forward_symbol || !kernel.backward_symbol) return WRP_FAIL_NO_MEMORY(err, "a name");
    if (!wrp_module_has_kernel(module, kernel.forward_symbol))
        return WRP_FAIL(err, WRP_NOT_FOUND, "module '%s' does not define the symbol '%s'", module->name,
                        kernel.forward_symbol);
    if (!wrp_module_has_kernel(module, kernel.backward_symbol)) kernel.backward_symbol = "";
    *index = (uint32_t)program->kernels.count;
    return wrp_program_add_kernel(program, kernel, err);
}

static wrp_status set_bounds(wrp_launch_op *op, const wrp_launch_desc *desc, wrp_error *err) {
    if (desc->rank < 0 || desc->rank > WRP_MAX_RANK)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the rank is %" PRId64 ", outside 1 to %d", desc->rank,
                        WRP_MAX_RANK);
    op->rank = desc->rank ? (uint64_t)desc->rank : 1;
    op->thread_count = desc->repeat ? desc->repeat : 1;
    for (uint64_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        int64_t extent = desc->extents[axis];
        if (axis >= op->rank && extent)
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "extents[%" PRIu64 "] is set, but the rank is %" PRIu64, axis,
                            op->rank);
        if (extent < 0 || extent > INT32_MAX)
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "extents[%" PRIu64 "] is %" PRId64 ", outside 0 to %d", axis,
                            extent, INT32_MAX);
        op->extents[axis] = (uint64_t)extent;
        if (axis < op->rank && !wrp_mul(op->thread_count, op->extents[axis], &op->thread_count))
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the number of threads overflows");
    }
    op->grid_threads = op->thread_count;
    return WRP_OK;
}

static wrp_status set_cuda_shape(wrp_launch_op *op, wrp_kernel_entry *kernel, const wrp_launch_desc *desc,
                                 wrp_error *err) {
    if ((desc->block_size | desc->max_blocks | desc->shared_size) > INT32_MAX || desc->cluster_size > UINT8_MAX)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "block_size, max_blocks, shared_size or cluster_size is too large");
    op->block_size = desc->block_size ? desc->block_size : WRP_USUAL_BLOCK_SIZE;
    op->max_blocks = desc->max_blocks;
    op->shared_size = desc->shared_size;
    op->cluster_size = WRP_MAX(desc->cluster_size, 1);
    op->looping = !(desc->flags & WRP_LAUNCH_LEAN);
    uint32_t *shared_size = op->forward ? &kernel->forward_shared_size : &kernel->backward_shared_size;
    *shared_size = WRP_MAX(*shared_size, (uint32_t)op->shared_size);
    kernel->block_size = (uint32_t)op->block_size;
    return WRP_OK;
}

static wrp_status pack_arguments(wrp_plan *plan, wrp_launch_op *op, const wrp_launch_desc *desc, wrp_error *err) {
    if (desc->arg_count > MOST_PARAMETERS)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "a kernel may have at most %d parameters", MOST_PARAMETERS);
    if (desc->arg_count && (!desc->args || (!op->forward && !desc->adjoints)))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "its %s are NULL", desc->args ? "adjoints" : "args");
    if (op->forward && desc->adjoints)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it has adjoints, but not the flag WRP_LAUNCH_BACKWARD");
    op->param_count = (uint32_t)desc->arg_count;
    op->arguments = wrp_arena_take(&plan->program.fields, wrp_launch_argument_count(op), sizeof *op->arguments);
    if (!op->arguments) return WRP_FAIL_NO_MEMORY(err, "the arguments");
    for (size_t i = 0; i < desc->arg_count; i++)
        WRP_TRY_AT(wrp_argument_pack(plan, &desc->args[i], &op->arguments[i], err), err, "argument %zu", i);
    for (size_t i = 0; !op->forward && i < desc->arg_count; i++) {
        wrp_argument *adjoint = &op->arguments[desc->arg_count + i];
        WRP_TRY_AT(wrp_argument_pack(plan, &desc->adjoints[i], adjoint, err), err, "adjoint %zu", i);
        size_t wanted = desc->args[i].kind == WRP_ARG_INDEXED ? sizeof(wrp_array) : op->arguments[i].size;
        if (adjoint->size != wanted)
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "adjoint %zu has %" PRIu32 " bytes, where %zu are needed", i,
                            adjoint->size, wanted);
    }
    return WRP_OK;
}

static wrp_status add_launch(wrp_plan *plan, const wrp_launch_desc *desc, wrp_error *err) {
    wrp_launch_op op = {.forward = !(desc->flags & WRP_LAUNCH_BACKWARD), .cluster_size = 1};
    if (desc->module->device != plan->device) return wrp_refuse_other_device("its module", WRP_INVALID_ARGUMENT, err);
    if (strlen(desc->kernel) > WRP_LONGEST_KERNEL_NAME)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "its name has over %d bytes", WRP_LONGEST_KERNEL_NAME);
    WRP_TRY(use_kernel(plan, desc->module, desc->kernel, &op.kernel, err));
    if (!op.forward && !*plan->program.kernels.items[op.kernel].backward_symbol)
        return WRP_FAIL(err, WRP_NOT_FOUND, "it has no backward entry point");
    WRP_TRY(set_bounds(&op, desc, err));
    WRP_TRY(pack_arguments(plan, &op, desc, err));
    const wrp_driver_calls *driver = plan->device->backend->driver;
    wrp_kernel_entry *kernel = &plan->program.kernels.items[op.kernel];
    if (driver || plan->program.modules.items[kernel->module].is_source)
        WRP_TRY(set_cuda_shape(&op, kernel, desc, err));
    WRP_TRY(driver ? driver->check_launch(plan, &op, err)
                   : wrp_signature_check(&desc->module->elf, kernel, &op, WRP_INVALID_ARGUMENT, err));
    return op.thread_count ? wrp_plan_add(plan, WRP_OP_LAUNCH, &op, err) : WRP_OK;
}

static wrp_status build_launch(wrp_plan *plan, const void *given, wrp_error *err) {
    wrp_launch_desc desc;
    WRP_TRY(WRP_SIZED_READ(wrp_launch_desc, &desc, given, err));
    WRP_TRY(wrp_flags_check(desc.flags, WRP_LAUNCH_BACKWARD | WRP_LAUNCH_LEAN, "launch", err));
    if (!desc.module || !desc.kernel) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it needs a module and a kernel");
    WRP_TRY_AT(add_launch(plan, &desc, err), err, "kernel '%.300s'", desc.kernel);
    return WRP_OK;
}

wrp_status wrp_launch(wrp_stream *stream, const wrp_launch_desc *desc, wrp_error *err) {
    return wrp_issue(stream, "launch", build_launch, desc, err);
}
