#include "engine/format/modules.h"

#include "engine/base/digest.h"
#include "engine/format/cuda_module.h"
#include "engine/format/elf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct module_files {
    const char *folder;
    const wrp_named_bytes *given;
    size_t given_count;
} module_files;

static wrp_status fetch(wrp_file *file, module_files files, wrp_module_entry *module, wrp_error *err) {
    if (!*module->file_name || strchr(module->file_name, '/'))
        return WRP_FAIL(err, WRP_MALFORMED, "that is not the name of a file inside the modules folder");
    if (!files.folder) {
        for (size_t i = 0; i < files.given_count; i++) {
            if (!files.given[i].name || strcmp(files.given[i].name, module->file_name) != 0) continue;
            module->code = files.given[i].contents;
            return WRP_OK;
        }
        return WRP_FAIL(err, WRP_MALFORMED, "it is missing from the modules given; supply it, or recapture");
    }
    wrp_path path;
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", files.folder, module->file_name));
    wrp_status status = wrp_read_file(path.text, &file->arena, &module->code, err);
    if (status != WRP_NOT_FOUND) return status;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "it is missing from '%s'; copy that folder along with the .wrp file, or recapture", files.folder);
}

static wrp_status check_object(wrp_file *file, wrp_module_entry *module, wrp_elf *elf, wrp_error *err) {
    wrp_status status = wrp_elf_read(elf, module->code, &file->arena.allocator, err);
    if (status == WRP_MALFORMED) wrp_error_prefix(err, "restore it or recapture");
    WRP_TRY(status);
    module->shared_library = elf->shared_library;
    module->beyond_warp = elf->beyond_warp != NULL;
    if (elf->shared_library && !file->format.extended)
        return WRP_FAIL(err, WRP_MALFORMED, "it is a shared library, which only a WRPX file may use; recapture");
    if (elf->beyond_warp && !file->format.extended)
        WRP_TRY(wrp_file_warn(file, err, "module '%s' %s, which Warp does not support", module->file_name,
                              elf->beyond_warp));
    /* The file is sound, and can be inspected here and run elsewhere. */
    wrp_error mismatch;
    if (wrp_elf_check_machine(elf, &mismatch) == WRP_OK) return WRP_OK;
    return wrp_file_warn(file, err, "module '%s': %s", module->file_name, mismatch.message);
}

/* A module as data. One of the two has been read, unless it is of no kind that CUDA takes. */
typedef struct module_code {
    wrp_elf elf;
    wrp_cuda_code cuda;
    bool is_opaque;
} module_code;

static wrp_status check_cuda_code(wrp_file *file, const wrp_module_entry *module, module_code *code, wrp_error *err) {
    wrp_cuda_kind kind = wrp_cuda_kind_of(module->code);
    const char *extension = strrchr(module->file_name, '.');
    code->is_opaque = kind == WRP_CUDA_UNKNOWN;
    if (code->is_opaque)
        return wrp_file_warn(file, err, "module '%s' is neither PTX nor a cubin, so no GPU can load it",
                             module->file_name);
    wrp_status status = wrp_cuda_code_read(&code->cuda, module->code, &file->arena.allocator, err);
    if (status == WRP_MALFORMED) wrp_error_prefix(err, "restore it or recapture");
    if (status != WRP_OK || (kind == WRP_CUDA_PTX) == (extension && strcmp(extension, ".ptx") == 0)) return status;
    return wrp_file_warn(file, err, "module '%s' is %s, and Warp goes by its name", module->file_name,
                         kind == WRP_CUDA_PTX ? "PTX" : "a cubin");
}

static bool defines(const module_code *code, const char *symbol) {
    return code->cuda.kind ? wrp_cuda_code_has_kernel(&code->cuda, symbol) : wrp_elf_has_function(&code->elf, symbol);
}

static wrp_status check_kernel(const wrp_program *program, const wrp_kernel_entry *kernel, const module_code *code,
                               wrp_error *err) {
    const char *missing = NULL;
    if (*kernel->backward_symbol && !defines(code, kernel->backward_symbol)) missing = kernel->backward_symbol;
    if (!defines(code, kernel->forward_symbol)) missing = kernel->forward_symbol;
    if (!missing || code->is_opaque) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "module '%s' does not define the symbol '%s' of kernel '%s'; recapture",
                    program->modules.items[kernel->module].file_name, missing, kernel->key);
}

static wrp_status read_all(wrp_file *file, module_files files, module_code *codes, wrp_error *err) {
    wrp_program *program = &file->program;
    for (size_t i = 0; i < program->modules.count; i++) {
        wrp_module_entry *module = &program->modules.items[i];
        WRP_TRY_AT(fetch(file, files, module, err), err, "module '%.300s'", module->file_name);
        WRP_TRY_AT(program->target == WRP_TARGET_CPU ? check_object(file, module, &codes[i].elf, err)
                                                     : check_cuda_code(file, module, &codes[i], err),
                   err, "module '%.300s'", module->file_name);
    }
    WRP_EACH (kernel, program->kernels) WRP_TRY(check_kernel(program, kernel, &codes[kernel->module], err));
    return WRP_OK;
}

wrp_status wrp_modules_read(wrp_file *file, const char *folder, const wrp_named_bytes *given, size_t given_count,
                            wrp_error *err) {
    module_code *codes = wrp_arena_take(&file->arena, file->program.modules.count, sizeof *codes);
    if (!codes) return WRP_FAIL_NO_MEMORY(err, "the modules");
    wrp_status status = read_all(file, (module_files){folder, given, given_count}, codes, err);
    for (size_t i = 0; i < file->program.modules.count; i++) {
        wrp_elf_deinit(&codes[i].elf, &file->arena.allocator);
        wrp_cuda_code_deinit(&codes[i].cuda, &file->arena.allocator);
    }
    return status;
}

static const char *extension_of(const wrp_module_entry *module) {
    wrp_cuda_kind kind = wrp_cuda_kind_of(module->code);
    if (kind != WRP_CUDA_UNKNOWN) return kind == WRP_CUDA_PTX ? ".ptx" : ".cubin";
    return module->shared_library ? ".so" : ".o";
}

wrp_module_file_name wrp_module_saved_name(const wrp_module_entry *module) {
    static const char portable[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    char stem[64];
    snprintf(stem, sizeof stem, "%s", module->name);
    for (char *at = stem; *at; at++)
        if (!strchr(portable, *at)) *at = '_';
    wrp_module_file_name name;
    snprintf(name.text, sizeof name.text, "%s_%s%s", stem, wrp_digest_hex(wrp_digest_of(module->code, 0)).digits,
             extension_of(module));
    return name;
}

wrp_status wrp_modules_write(const wrp_program *program, const char *folder, wrp_error *err) {
    if (program->modules.count && mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return wrp_fail_errno(err, "create the folder", folder);
    WRP_EACH (module, program->modules) {
        wrp_path path;
        WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, wrp_module_saved_name(module).text));
        WRP_TRY(wrp_write_file(path.text, module->code, err));
    }
    return WRP_OK;
}
