#include "engine/format/modules.h"

#include "engine/format/accidents.h"
#include "engine/format/checksums.h"
#include "engine/format/cuda_module.h"
#include "engine/format/linked.h"
#include "engine/format/namesakes.h"
#include "engine/format/recipes.h"
#include "engine/format/signature.h"
#include "engine/format/source_text.h"

/* A module as data. One of the two has been read, unless it is source. */
typedef struct module_code {
    wrp_elf elf;
    wrp_cuda_code cuda;
} module_code;

void wrp_module_locate_error(const wrp_module_entry *module, wrp_error *err) {
    wrp_error_prefix(err, "at byte %" PRIu64 ", module '%.300s'", module->position, module->file_name);
}

static bool is_named(const wrp_module_entry *module, const char *extension) {
    const char *dot = strrchr(module->file_name, '.');
    return dot && strcmp(dot, extension) == 0;
}

static wrp_status refuse_accident(wrp_bytes contents, wrp_error *err) {
    if (!contents.size) return WRP_FAIL(err, WRP_MALFORMED, "it is empty; copy or download it again");
    const char *accident = wrp_accident_of(contents);
    return accident ? WRP_FAIL(err, WRP_MALFORMED, "it is %s", accident) : WRP_OK;
}

static wrp_status check_object(wrp_file *file, wrp_module_entry *module, wrp_elf *elf, wrp_error *err) {
    wrp_status status = wrp_elf_read(elf, module->code, &file->arena.allocator, err);
    if (status == WRP_MALFORMED) wrp_error_prefix(err, "restore it or recapture");
    WRP_TRY(status);
    module->shared_library = elf->shared_library;
    module->beyond_warp = elf->beyond_warp != NULL;
    module->uses_cpu_blocks = elf->uses_cpu_blocks;
    if (elf->shared_library && !file->format->extended)
        return WRP_FAIL(err, WRP_MALFORMED, "it is a shared library, which only a WRPX file may use; recapture");
    if (is_named(module, elf->shared_library ? ".o" : ".so"))
        return WRP_FAIL(err, WRP_MALFORMED, "it is a %s, and its name says otherwise; restore it, or recapture",
                        elf->shared_library ? "shared library" : "relocatable object");
    const char *beyond_warp = is_named(module, ".o") ? elf->beyond_warp : "has a name that does not end in .o";
    if (beyond_warp && !file->format->extended)
        WRP_TRY(
            wrp_file_warn(file, err, "module '%s' %s, which Warp does not support", module->file_name, beyond_warp));
    /* The file is sound, and can be inspected here and run elsewhere. */
    wrp_error mismatch;
    if (wrp_elf_check_machine(elf, &mismatch) == WRP_OK) return WRP_OK;
    return wrp_file_warn(file, err, "module '%s': %s", module->file_name, mismatch.message);
}

static wrp_status check_cuda_code(wrp_file *file, const wrp_module_entry *module, wrp_cuda_code *code, wrp_error *err) {
    wrp_status status = wrp_cuda_code_read(code, module->code, &file->arena.allocator, err);
    if (status != WRP_OK && code->kind == WRP_CUDA_UNKNOWN)
        wrp_error_prefix(err, "device mismatch: the graph was captured on cuda (architecture %" PRIu32 ")",
                         file->program.arch);
    if (status == WRP_MALFORMED || status == WRP_MISMATCH) wrp_error_prefix(err, "restore it or recapture");
    WRP_TRY(status);
    /* Warp goes by the name. */
    if ((code->kind == WRP_CUDA_PTX) == is_named(module, ".ptx")) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "it is %s, and its name says otherwise; restore it, or recapture",
                    code->kind == WRP_CUDA_PTX ? "PTX" : "a cubin");
}

static wrp_status check_linked(const wrp_file *file, wrp_module_entry *module, const wrp_elf *object,
                               wrp_bytes contents, wrp_error *err) {
    wrp_elf library;
    WRP_TRY(refuse_accident(contents, err));
    WRP_TRY(wrp_linked_read(contents, module->digest, &module->linked, err));
    wrp_status status = wrp_elf_read(&library, module->linked, &file->arena.allocator, err);
    if (status == WRP_OK && (!library.shared_library || (!module->is_source && library.machine != object->machine)))
        status = WRP_FAIL(err, WRP_MALFORMED, "it is not a shared library for the module's processor");
    wrp_elf_deinit(&library, &file->arena.allocator);
    return status;
}

static wrp_status read_linked(wrp_file *file, const wrp_module_files *files, wrp_module_entry *module,
                              const wrp_elf *object, wrp_error *err) {
    wrp_linked_name name = wrp_linked_name_for(module->digest);
    wrp_bytes contents;
    wrp_error refusal;
    wrp_status status = wrp_module_file_read(file, files, name.text, &contents, &refusal);
    if (status == WRP_OK) status = check_linked(file, module, object, contents, &refusal);
    if (status == WRP_OK || status == WRP_NOT_FOUND) return WRP_OK;
    return WRP_FAIL(err, status, "its linked copy '%s' (delete it, or run 'wrp link' again): %s", name.text,
                    refusal.message);
}

static wrp_status read_module(wrp_file *file, const wrp_module_files *files, size_t index, module_code *code,
                              wrp_error *err) {
    wrp_module_entry *module = &file->program.modules.items[index];
    wrp_status status = wrp_module_file_read(file, files, module->file_name, &module->code, err);
    /* It is the capture that is incomplete, and not a path of the caller's that is wrong. */
    if (status == WRP_NOT_FOUND) status = WRP_MALFORMED;
    if (status != WRP_OK && err) err->status = status;
    WRP_TRY(status);
    WRP_TRY(refuse_accident(module->code, err));
    if (module->is_source) WRP_TRY(wrp_source_text_clean(&module->code, &file->arena, err));
    module->digest = wrp_digest_of(module->code, 0);
    WRP_TRY(wrp_checksums_check_module(file, index, module->digest, err));
    WRP_TRY(wrp_recipe_check_code(module, err));
    WRP_TRY(wrp_recipe_read_source(file, files, &module->recipe, err));
    if (!module->is_source) {
        if (file->program.target == WRP_TARGET_CUDA) return check_cuda_code(file, module, &code->cuda, err);
        WRP_TRY(check_object(file, module, &code->elf, err));
    }
    return module->shared_library || files->ignores_linked ? WRP_OK : read_linked(file, files, module, &code->elf, err);
}

static bool defines(const module_code *code, const char *symbol) {
    return code->cuda.kind ? wrp_cuda_code_has_kernel(&code->cuda, symbol) : wrp_elf_has_function(&code->elf, symbol);
}

wrp_status wrp_kernel_refuse_missing(const wrp_program *program, const wrp_kernel_entry *kernel, const char *symbol,
                                     wrp_error *err) {
    return WRP_FAIL(err, WRP_MALFORMED,
                    "kernel %td at byte %" PRIu64
                    ": module '%.300s' does not define the symbol '%.300s' of kernel '%.200s'; recapture",
                    kernel - program->kernels.items, kernel->position, program->modules.items[kernel->module].file_name,
                    symbol, kernel->key);
}

static bool is_entry_point(const wrp_program *program, const char *symbol, const char *key, const char *direction) {
    const char *parts[] = {key, program->target == WRP_TARGET_CPU ? "_cpu_" : "_cuda_kernel_", direction};
    for (size_t i = 0; i < WRP_COUNT_OF(parts); symbol += strlen(parts[i++]))
        if (strncmp(symbol, parts[i], strlen(parts[i])) != 0) return false;
    return !*symbol;
}

/* Another device finds the entry points by the key, and must run the same kernel. */
static wrp_status check_source_kernel(const wrp_program *program, const wrp_kernel_entry *kernel, wrp_error *err) {
    if (is_entry_point(program, kernel->forward_symbol, kernel->key, "forward") &&
        (!*kernel->backward_symbol || is_entry_point(program, kernel->backward_symbol, kernel->key, "backward")))
        return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "kernel %td at byte %" PRIu64 ": its module is source, and its symbols are not those of '%.200s'",
                    kernel - program->kernels.items, kernel->position, kernel->key);
}

static wrp_status check_kernel(const wrp_program *program, const wrp_kernel_entry *kernel, const module_code *code,
                               wrp_error *err) {
    if (program->modules.items[kernel->module].is_source) return check_source_kernel(program, kernel, err);
    const char *missing = NULL;
    if (*kernel->backward_symbol && !defines(code, kernel->backward_symbol)) missing = kernel->backward_symbol;
    if (!defines(code, kernel->forward_symbol)) missing = kernel->forward_symbol;
    if (!missing) return WRP_OK;
    if (kernel->inferred)
        return WRP_FAIL(
            err, WRP_MALFORMED,
            "at byte %" PRIu64 ": two modules have different kernels named '%.200s', and format %" PRIu32
            " lists only one, which Warp runs for both; rename one or use Warp 1.15 or later, and recapture",
            kernel->position, kernel->key, program->origin->version);
    return wrp_kernel_refuse_missing(program, kernel, missing, err);
}

static void note_namesakes(const wrp_program *program, uint32_t module, const module_code *code,
                           wrp_namesakes *namesakes) {
    WRP_EACH (symbol, code->elf.symbols) wrp_namesakes_note(program, module, symbol->name, namesakes);
    WRP_EACH (name, code->cuda.kernel_names) wrp_namesakes_note(program, module, *name, namesakes);
}

static wrp_status check_launch(wrp_file *file, const wrp_op *op, const module_code *codes, wrp_namesakes *namesakes,
                               wrp_error *err) {
    const wrp_program *program = &file->program;
    const wrp_launch_op *launch = op->fields;
    const wrp_kernel_entry *kernel = &program->kernels.items[launch->kernel];
    wrp_status status = wrp_signature_check(&codes[kernel->module].elf, kernel, launch, WRP_MALFORMED, err);
    if (status == WRP_OK) status = wrp_namesakes_check(file, op, namesakes, err);
    if (status != WRP_OK) wrp_op_locate_error(program, op, err);
    return status;
}

static wrp_status read_all(wrp_file *file, const wrp_module_files *files, module_code *codes, wrp_error *err) {
    const wrp_program *program = &file->program;
    wrp_namesakes *namesakes = wrp_arena_take(&file->arena, program->kernels.count, sizeof *namesakes);
    if (!namesakes) return WRP_FAIL_NO_MEMORY(err, "the kernels");
    for (uint32_t i = 0; i < program->modules.count; i++) {
        wrp_status status = read_module(file, files, i, &codes[i], err);
        if (status != WRP_OK) wrp_module_locate_error(&program->modules.items[i], err);
        WRP_TRY(status);
        note_namesakes(program, i, &codes[i], namesakes);
    }
    WRP_EACH (kernel, program->kernels) WRP_TRY(check_kernel(program, kernel, &codes[kernel->module], err));
    WRP_EACH (op, program->ops)
        if (op->opcode == WRP_OP_LAUNCH) WRP_TRY(check_launch(file, op, codes, namesakes, err));
    return WRP_OK;
}

wrp_status wrp_modules_read(wrp_file *file, const wrp_module_files *files, wrp_error *err) {
    module_code *codes = wrp_arena_take(&file->arena, file->program.modules.count, sizeof *codes);
    if (!codes) return WRP_FAIL_NO_MEMORY(err, "the modules");
    wrp_status status = read_all(file, files, codes, err);
    for (size_t i = 0; i < file->program.modules.count; i++) {
        wrp_elf_deinit(&codes[i].elf, &file->arena.allocator);
        wrp_cuda_code_deinit(&codes[i].cuda, &file->arena.allocator);
    }
    return status;
}
