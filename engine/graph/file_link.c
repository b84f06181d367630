#include "engine/format/linked.h"
#include "engine/format/modules.h"
#include "engine/graph/compile.h"
#include "engine/graph/module.h"
#include "engine/graph/retarget.h"

static wrp_status compile_module(wrp_module *module, wrp_error *err) {
    WRP_TRY(wrp_module_check_may_compile(module->device, err));
    return wrp_compile(module->device, module->code, &module->arena, &module->code, err);
}

static wrp_status link_module(wrp_device *device, const wrp_module_entry *entry, const char *folder, wrp_error *err) {
    wrp_module module = {.device = device, .arena.allocator = *wrp_device_allocator(device), .code = entry->code};
    wrp_bytes library;
    wrp_status status = entry->is_source ? compile_module(&module, err) : WRP_OK;
    if (status == WRP_OK) status = device->backend->link_module(&module, &library, err);
    if (status == WRP_OK) status = wrp_linked_write(folder, entry->digest, library, 0, err);
    wrp_elf_deinit(&module.elf, wrp_device_allocator(device));
    wrp_arena_deinit(&module.arena);
    if (status != WRP_OK) wrp_module_locate_error(entry, err);
    return status;
}

static wrp_status link_modules(wrp_device *device, const wrp_program *program, const char *path, wrp_error *err) {
    wrp_capture_paths paths;
    WRP_TRY(wrp_capture_paths_from(&paths, path, err));
    if (program->target != WRP_TARGET_CPU && !wrp_program_is_portable(program)) return WRP_OK;
    WRP_EACH (entry, program->modules)
        if (!entry->shared_library) WRP_TRY(link_module(device, entry, paths.modules.text, err));
    return WRP_OK;
}

wrp_status wrp_file_link(wrp_device *device, const wrp_file_desc *given, wrp_error *err) {
    WRP_REQUIRE(device, err);
    wrp_file_desc desc;
    wrp_file *file;
    WRP_TRY(wrp_device_file_desc(device, given, &desc, err));
    if (!desc.path || !device->backend->link_module)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "linking needs the path of a capture, and the CPU");
    /* What is there already is replaced, so it may as well be damaged. */
    WRP_TRY(wrp_file_open_without(&desc, WRP_WITHOUT_LINKED | WRP_WITHOUT_SUSPICIONS, &file, err));
    wrp_status status = link_modules(device, &file->program, desc.path, err);
    wrp_file_release(file);
    return status;
}
