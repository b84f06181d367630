/* The files of a modules folder: their names, and reading and writing them whole. */
#ifndef WRP_FORMAT_MODULE_FILES_H
#define WRP_FORMAT_MODULE_FILES_H

#include "engine/format/file.h"

typedef struct wrp_module_files {
    const char *folder; /* or if that is NULL, these: */
    const wrp_named_bytes *given;
    size_t given_count;
    bool ignores_linked;
} wrp_module_files;

/* Counts the contents against the limit module_bytes. WRP_NOT_FOUND if there is no such file. */
WRP_MUST_USE wrp_status wrp_module_file_read(wrp_file *file, const wrp_module_files *files, const char *name,
                                             wrp_bytes *contents, wrp_error *err);

typedef struct wrp_module_file_name {
    char text[112];
} wrp_module_file_name;

/* It holds a digest of the code. Warp needs that, as it tells loaded modules apart by file name alone, and it means
 * that a save never changes a file which the previous capture uses. */
wrp_module_file_name wrp_module_saved_name(const wrp_module_entry *module);
wrp_module_file_name wrp_source_saved_name(const wrp_module_entry *module);

WRP_MUST_USE wrp_status wrp_module_files_write(const wrp_program *program, const char *folder, uint64_t save_flags,
                                               wrp_error *err);

#endif
