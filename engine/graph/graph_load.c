#include "engine/format/modules.h"
#include "engine/format/signature.h"
#include "engine/graph/graph.h"
#include "engine/graph/load_objects.h"
#include "engine/graph/load_regions.h"
#include "engine/graph/module.h"
#include "engine/graph/retarget.h"

static wrp_status check_device(const wrp_program *program, const wrp_device *device, wrp_error *err) {
    if (!device->supports_capture)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "the device was opened without capture support, so it replays no graph");
    if (program->target == device->backend->target || wrp_program_is_portable(program)) return WRP_OK;
    const char *native = NULL;
    bool has_source = false;
    WRP_EACH (entry, program->modules) {
        has_source |= entry->is_source;
        if (!entry->is_source) native = entry->name;
    }
    wrp_error_set(err, WRP_MISMATCH,
                  "device mismatch: byte 24 says that the graph was captured on %s (architecture %" PRIu32
                  ") and cannot run on %s; recapture on that device",
                  wrp_target_name(program->target), program->arch, device->backend->name);
    if (has_source && native) wrp_error_prefix(err, "module '%.300s' is not source", native);
    return WRP_MISMATCH;
}

static wrp_status check_module(const wrp_plan *plan, const wrp_module_entry *entry, wrp_error *err) {
    if (entry->is_source) return wrp_module_check_may_compile(plan->device, err);
    if (plan->program.target != WRP_TARGET_CUDA) return WRP_OK;
    wrp_cuda_code code;
    wrp_status status = wrp_module_read_for_cuda(plan->device, entry->code, &code, err);
    wrp_cuda_code_deinit(&code, wrp_plan_allocator(plan));
    return status;
}

/* All of them, before the first is loaded. */
static wrp_status check_modules(const wrp_plan *plan, wrp_error *err) {
    WRP_EACH (entry, plan->program.modules) {
        wrp_status status = check_module(plan, entry, err);
        if (status != WRP_OK) wrp_module_locate_error(entry, err);
        WRP_TRY(status);
    }
    return WRP_OK;
}

static wrp_status load_modules(wrp_plan *plan, wrp_error *err) {
    if (!WRP_LIST_RESERVE(wrp_plan_allocator(plan), plan->modules, plan->program.modules.count))
        return WRP_FAIL_NO_MEMORY(err, "the modules");
    WRP_EACH (entry, plan->program.modules) {
        wrp_module_desc desc = WRP_SIZED(wrp_module_desc, .code = entry->code, .name = entry->file_name,
                                         .flags = entry->is_source ? WRP_MODULE_SOURCE : 0);
        wrp_module *module;
        wrp_status status = wrp_module_create(plan->device, &desc, entry->linked, &module, err);
        if (status != WRP_OK) wrp_module_locate_error(entry, err);
        WRP_TRY(status);
        plan->modules.items[plan->modules.count++] = module;
        entry->code = wrp_module_entry_of(module).code;
        entry->linked = module->linked_ahead;
    }
    return WRP_OK;
}

static wrp_status check_compiled_launch(const wrp_plan *plan, const wrp_launch_op *launch, wrp_error *err) {
    const wrp_kernel_entry *kernel = &plan->program.kernels.items[launch->kernel];
    const wrp_module *module = plan->modules.items[kernel->module];
    return module->source.data ? wrp_signature_check(&module->elf, kernel, launch, WRP_MALFORMED, err) : WRP_OK;
}

/* What validating a file checks of native modules shows in source only once it is compiled. */
static wrp_status check_compiled_kernels(const wrp_plan *plan, wrp_error *err) {
    const wrp_program *program = &plan->program;
    WRP_EACH (kernel, program->kernels) {
        const wrp_module *module = plan->modules.items[kernel->module];
        const char *symbols[] = {kernel->forward_symbol, kernel->backward_symbol};
        for (size_t i = 0; module->source.data && i < WRP_COUNT_OF(symbols); i++)
            if (*symbols[i] && !wrp_module_has_kernel(module, symbols[i]))
                return wrp_kernel_refuse_missing(program, kernel, symbols[i], err);
    }
    WRP_EACH (op, program->ops) {
        wrp_status status = op->opcode == WRP_OP_LAUNCH ? check_compiled_launch(plan, op->fields, err) : WRP_OK;
        if (status != WRP_OK) wrp_op_locate_error(program, op, err);
        WRP_TRY(status);
    }
    return WRP_OK;
}

static wrp_status instantiate(wrp_plan *plan, wrp_file *file, wrp_graph **out, wrp_error *err) {
    WRP_TRY(check_device(&file->program, plan->device, err));
    wrp_program empty = plan->program;
    plan->program = file->program;
    file->program = empty;
    plan->loaded = true;
    WRP_TRY(check_modules(plan, err));
    if (wrp_program_is_portable(&plan->program)) WRP_TRY(wrp_program_retarget(&plan->program, plan->device, err));
    WRP_TRY(load_modules(plan, err));
    WRP_TRY(check_compiled_kernels(plan, err));
    WRP_TRY(wrp_plan_load_regions(plan, &file->source, err));
    WRP_TRY(wrp_plan_load_objects(plan, file, err));
    WRP_EACH (binding, plan->program.bindings) {
        if (!wrp_ref_present(binding->start)) continue;
        wrp_placement *placement = &plan->placements.items[binding->start.region];
        placement->sealed = false;
        placement->alignment = WRP_MAX(placement->alignment, wrp_type_size(binding->array.type));
    }
    return wrp_graph_create(plan, NULL, out, err);
}

wrp_status wrp_graph_load_from(wrp_device *device, const wrp_file_desc *given, wrp_graph **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(device, err);
    wrp_file_desc desc;
    WRP_TRY(wrp_device_file_desc(device, given, &desc, err));
    wrp_file *file;
    WRP_TRY(wrp_file_open_without(&desc, WRP_WITHOUT_SUSPICIONS, &file, err));
    wrp_plan plan;
    wrp_plan_init(&plan, &device->stream);
    wrp_status status = instantiate(&plan, file, out, err);
    wrp_plan_deinit(&plan);
    wrp_file_release(file);
    return status;
}

wrp_status wrp_graph_load(wrp_device *device, const char *path, wrp_graph **out, wrp_error *err) {
    return wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .path = path), out, err);
}
