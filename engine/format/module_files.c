#include "engine/format/module_files.h"

#include "engine/format/cuda_module.h"

#include <errno.h>
#include <sys/stat.h>

/* A backslash leaves the folder on Windows, where the capture may go next. */
static bool stays_in_folder(const char *name) {
    return name[strspn(name, ".")] && !strpbrk(name, "/\\") && strlen(name) <= NAME_MAX;
}

static wrp_status charge(wrp_file *file, uint64_t size, wrp_error *err) {
    uint64_t limit = file->program.limits.module_bytes;
    if (!wrp_fits(file->module_bytes, size, limit))
        return WRP_FAIL(err, WRP_OVER_LIMIT,
                        "with its %" PRIu64 " bytes the modules are too large; the limit module_bytes is %" PRIu64,
                        size, limit);
    file->module_bytes += size;
    return WRP_OK;
}

static wrp_status read_given(wrp_file *file, const wrp_module_files *files, const char *name, wrp_bytes *contents,
                             wrp_error *err) {
    for (size_t i = 0; i < files->given_count; i++) {
        if (!files->given[i].name || strcmp(files->given[i].name, name) != 0) continue;
        *contents = files->given[i].contents;
        return charge(file, contents->size, err);
    }
    return WRP_FAIL(err, WRP_NOT_FOUND, "it is missing from the modules given; supply it, or recapture");
}

static wrp_status explain_absence(const char *folder, wrp_error *err) {
    struct stat about;
    if (stat(folder, &about) == 0)
        return WRP_FAIL(err, WRP_NOT_FOUND,
                        "it is missing from '%s'; copy all of that folder along with the .wrp file, or recapture",
                        folder);
    return WRP_FAIL(err, WRP_NOT_FOUND,
                    "it is missing, as there is no folder '%s'; copy that folder along with the .wrp file, and rename "
                    "the two together, or recapture",
                    folder);
}

static wrp_status read_from_folder(wrp_file *file, const char *folder, const char *name, wrp_bytes *contents,
                                   wrp_error *err) {
    wrp_path path;
    wrp_source source;
    struct stat about;
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, name));
    /* Before it is opened, which for a device is already an act. */
    if (stat(path.text, &about) == 0 && !S_ISREG(about.st_mode))
        return WRP_FAIL(err, WRP_MALFORMED, "it is not a regular file; restore it, or recapture");
    wrp_status status = wrp_source_open(&source, path.text, err);
    if (status == WRP_NOT_FOUND) return explain_absence(folder, err);
    if (status == WRP_OK) status = charge(file, source.size, err);
    if (status == WRP_OK) status = wrp_source_read_all(&source, &file->arena, contents, err);
    wrp_source_close(&source);
    return status;
}

wrp_status wrp_module_file_read(wrp_file *file, const wrp_module_files *files, const char *name, wrp_bytes *contents,
                                wrp_error *err) {
    if (!stays_in_folder(name))
        return WRP_FAIL(err, WRP_MALFORMED, "that is not the name of a file inside the modules folder");
    return files->folder ? read_from_folder(file, files->folder, name, contents, err)
                         : read_given(file, files, name, contents, err);
}

static const char *extension_of(const wrp_module_entry *module) {
    if (module->is_source) return ".c";
    wrp_cuda_kind kind = wrp_cuda_kind_of(module->code);
    if (kind != WRP_CUDA_UNKNOWN) return kind == WRP_CUDA_PTX ? ".ptx" : ".cubin";
    return module->shared_library ? ".so" : ".o";
}

static wrp_module_file_name name_for(const wrp_module_entry *module, wrp_bytes contents, const char *extension) {
    static const char portable[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    char stem[64];
    snprintf(stem, sizeof stem, "%s", module->name);
    for (char *at = stem; *at; at++)
        if (!strchr(portable, *at)) *at = '_';
    wrp_module_file_name name;
    snprintf(name.text, sizeof name.text, "%s_%s%s", stem, wrp_digest_hex(wrp_digest_of(contents, 0)).digits,
             extension);
    return name;
}

wrp_module_file_name wrp_module_saved_name(const wrp_module_entry *module) {
    return name_for(module, module->code, extension_of(module));
}

wrp_module_file_name wrp_source_saved_name(const wrp_module_entry *module) {
    return name_for(module, module->recipe.source, ".cu");
}

static wrp_status write_into(const char *folder, wrp_module_file_name name, wrp_bytes contents, uint64_t save_flags,
                             wrp_error *err) {
    wrp_path path;
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, name.text));
    return wrp_write_file(path.text, contents, save_flags, err);
}

wrp_status wrp_module_files_write(const wrp_program *program, const char *folder, uint64_t save_flags, wrp_error *err) {
    if (program->modules.count && mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return wrp_fail_errno(err, "create the folder", folder);
    WRP_EACH (module, program->modules) {
        WRP_TRY(write_into(folder, wrp_module_saved_name(module), module->code, save_flags, err));
        if (module->recipe.source.data)
            WRP_TRY(write_into(folder, wrp_source_saved_name(module), module->recipe.source, save_flags, err));
    }
    return WRP_OK;
}
