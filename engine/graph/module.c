#include "engine/graph/module.h"

#include "engine/base/files.h"
#include "engine/base/options.h"
#include "engine/format/source_text.h"
#include "engine/graph/compile.h"

bool wrp_module_has_kernel(const wrp_module *module, const char *symbol) {
    return module->cuda.kind ? wrp_cuda_code_has_kernel(&module->cuda, symbol)
                             : wrp_elf_has_function(&module->elf, symbol);
}

wrp_module_entry wrp_module_entry_of(const wrp_module *module) {
    if (module->source.data)
        return (wrp_module_entry){
            .id = module->id.digits, .name = module->name, .code = module->source, .is_source = true};
    return (wrp_module_entry){.id = module->id.digits,
                              .name = module->name,
                              .arch = module->cuda.arch,
                              .code = module->code,
                              .shared_library = module->elf.shared_library,
                              .beyond_warp = module->elf.beyond_warp != NULL,
                              .uses_cpu_blocks = module->elf.uses_cpu_blocks};
}

wrp_status wrp_module_read_for_cuda(const wrp_device *device, wrp_bytes bytes, wrp_cuda_code *code, wrp_error *err) {
    WRP_TRY(wrp_cuda_code_read(code, bytes, wrp_device_allocator(device), err));
    return wrp_cuda_code_check(code, device->arch, device->driver_version, err);
}

wrp_status wrp_module_check_may_compile(const wrp_device *device, wrp_error *err) {
    if (device->compiles) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "it is source, and compiling was not asked for; give wrp the option --compile, or open the device "
                    "with WRP_DEVICE_COMPILES");
}

static wrp_bytes name_for(const wrp_module_desc *desc) {
    if (desc->name || !desc->path) return wrp_text_bytes(desc->name ? desc->name : "module");
    const char *slash = strrchr(desc->path, '/'), *file = slash ? slash + 1 : desc->path;
    return (wrp_bytes){file, strcspn(file, ".")};
}

static void unload(wrp_module *module) {
    const wrp_allocator *allocator = wrp_device_allocator(module->device);
    module->device->backend->unload_module(module);
    wrp_cuda_code_deinit(&module->cuda, allocator);
    wrp_elf_deinit(&module->elf, allocator);
}

static wrp_status load_source(wrp_module *module, wrp_error *err) {
    const wrp_backend *backend = module->device->backend;
    module->source = module->code;
    WRP_TRY(wrp_source_text_clean(&module->source, &module->arena, err));
    module->id = wrp_digest_hex(wrp_digest_of(module->source, 0));
    /* A linked copy spares the compiler, unless it was made for another processor or a newer C library. */
    if (module->linked_ahead.size && backend->link_module) {
        module->code = module->linked_ahead;
        wrp_status status = backend->load_module(module, err);
        if (status == WRP_OK || status == WRP_NO_MEMORY) return status;
        unload(module);
        module->elf = (wrp_elf){0};
    }
    module->linked_ahead.size = 0;
    WRP_TRY(wrp_compile(module->device, module->source, &module->arena, &module->code, err));
    return backend->load_module(module, err);
}

static wrp_status load(wrp_module *module, const wrp_module_desc *desc, wrp_bytes linked, wrp_error *err) {
    wrp_device *device = module->device;
    wrp_bytes name = name_for(desc);
    WRP_TRY(wrp_name_check(name, &device->limits, "its name", WRP_INVALID_ARGUMENT, err));
    if (desc->path)
        WRP_TRY(wrp_read_file(desc->path, &module->arena, &module->code, err));
    else
        module->code = (wrp_bytes){wrp_arena_copy(&module->arena, desc->code.data, desc->code.size), desc->code.size};
    module->name = wrp_arena_copy(&module->arena, name.data, name.size);
    module->linked_ahead = (wrp_bytes){wrp_arena_copy(&module->arena, linked.data, linked.size), linked.size};
    if (!module->name || !module->code.data || !module->linked_ahead.data) return WRP_FAIL_NO_MEMORY(err, "a module");
    if (desc->flags & WRP_MODULE_SOURCE) return load_source(module, err);
    module->id = wrp_digest_hex(wrp_digest_of(module->code, 0));
    return device->backend->load_module(module, err);
}

wrp_status wrp_module_create(wrp_device *device, const wrp_module_desc *desc, wrp_bytes linked_ahead, wrp_module **out,
                             wrp_error *err) {
    wrp_module *module = wrp_block_create_zero(wrp_device_allocator(device), sizeof *module);
    if (!module) return WRP_FAIL_NO_MEMORY(err, "a module");
    module->references = 1;
    module->device = wrp_device_retain(device);
    module->arena.allocator = *wrp_device_allocator(device);
    wrp_status status = load(module, desc, linked_ahead, err);
    if (status == WRP_OK)
        *out = module;
    else
        wrp_module_release(module);
    return status;
}

wrp_status wrp_module_load(wrp_device *device, const wrp_module_desc *given, wrp_module **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    *out = NULL;
    WRP_REQUIRE(device, err);
    wrp_module_desc desc;
    WRP_TRY(WRP_SIZED_READ(wrp_module_desc, &desc, given, err));
    WRP_TRY(wrp_flags_check(desc.flags, WRP_MODULE_SOURCE, "module", err));
    if (!desc.path == !desc.code.data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "give a module's path or its code");
    WRP_TRY_AT(wrp_module_create(device, &desc, (wrp_bytes){0}, out, err), err, "module '%.300s'",
               desc.path ? desc.path : (const char *)name_for(&desc).data);
    return WRP_OK;
}

wrp_module *wrp_module_retain(wrp_module *module) {
    if (module) wrp_refcount_raise(&module->references);
    return module;
}

void wrp_module_release(wrp_module *module) {
    if (!module || !wrp_refcount_drop(&module->references)) return;
    wrp_device *device = module->device;
    wrp_device_quiesce(device);
    unload(module);
    wrp_arena_deinit(&module->arena);
    wrp_block_destroy(wrp_device_allocator(device), module, sizeof *module);
    wrp_device_release(device);
}
