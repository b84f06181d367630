#include "engine/base/options.h"
#include "engine/format/linked.h"
#include "engine/format/save.h"

static wrp_status read_contents(void *file, wrp_ref start, void *data, size_t size, wrp_error *err) {
    return wrp_file_read(file, wrp_program_region_id(&((const wrp_file *)file)->program, start), start.offset, data,
                         size, err);
}

wrp_status wrp_file_save(const wrp_file *file, const char *path, const wrp_save_options *given, wrp_error *err) {
    WRP_REQUIRE(file, err);
    WRP_REQUIRE(path, err);
    wrp_save_options options;
    wrp_capture_paths paths;
    WRP_TRY(WRP_SIZED_READ(wrp_save_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_SAVE_NO_SYNC, "save", err));
    WRP_TRY(wrp_capture_paths_from(&paths, path, err));
    WRP_TRY(wrp_program_save(&file->program, (wrp_contents){read_contents, (void *)file}, path, options.flags, err));
    WRP_EACH (module, file->program.modules)
        if (module->linked.size)
            WRP_TRY(wrp_linked_write(paths.modules.text, module->digest, module->linked, options.flags, err));
    return WRP_OK;
}
