#include "engine/graph/retarget.h"

#include "engine/ops/descriptor.h"

bool wrp_program_is_portable(const wrp_program *program) {
    WRP_EACH (module, program->modules)
        if (!module->is_source) return false;
    return program->modules.count > 0;
}

static wrp_status rename_entry_points(wrp_program *program, const wrp_backend *backend, wrp_error *err) {
    WRP_EACH (kernel, program->kernels) {
        kernel->forward_symbol = wrp_arena_format(&program->arena, "%s%s", kernel->key, backend->forward_suffix);
        if (*kernel->backward_symbol)
            kernel->backward_symbol = wrp_arena_format(&program->arena, "%s%s", kernel->key, backend->backward_suffix);
        if (!kernel->forward_symbol || !kernel->backward_symbol) return WRP_FAIL_NO_MEMORY(err, "a name");
    }
    return WRP_OK;
}

wrp_status wrp_program_retarget(wrp_program *program, const wrp_device *device, wrp_error *err) {
    program->arch = device->arch;
    if (program->target == device->backend->target) return WRP_OK;
    program->target = device->backend->target;
    WRP_TRY(rename_entry_points(program, device->backend, err));
    WRP_EACH (op, program->ops) {
        wrp_footprint footprint;
        wrp_status status = wrp_op_check(program, op, &footprint, err);
        if (status != WRP_OK) wrp_op_locate_error(program, op, err);
        WRP_TRY(status);
    }
    return WRP_OK;
}
