/* The writer relocates only the two pointers at the front of an argument. A handle, an index list or an array deeper in
 * a struct is saved as the address that it has in this process. */
#include "conformance/faults/forgery.h"
#include "engine/format/save.h"

static void write_out_addresses(const wrp_plan *plan, wrp_argument *argument) {
    uint32_t kept = 0;
    for (const wrp_patch *patch = argument->patches; patch < argument->patches + argument->patch_count; patch++) {
        if (patch->kind == WRP_PATCH_NULL || (patch->kind == WRP_PATCH_ADDRESS && patch->at < 2 * sizeof(void *))) {
            argument->patches[kept++] = *patch;
            continue;
        }
        uint64_t address = patch->kind == WRP_PATCH_HANDLE ? wrp_object_handle(plan->objects.items[patch->object])
                                                           : (uintptr_t)wrp_plan_address(plan, patch->target);
        memcpy(argument->value + patch->at, &address, sizeof address);
    }
    argument->patch_count = kept;
}

/* Only graphs are saved, so the program is part of a plan. */
WRAP(wrp_status, wrp_program_save, const wrp_program *program, wrp_contents contents, const char *path, uint64_t flags,
     wrp_error *err) {
    const wrp_plan *plan = (const wrp_plan *)((const char *)program - offsetof(wrp_plan, program));
    forgery forged = forgery_begin(program);
    WRP_EACH (op, program->ops)
        WRP_EACH (argument, arguments_of(op)) write_out_addresses(plan, argument);
    return forgery_end(&forged, real_wrp_program_save(program, contents, path, flags, err));
}
