/* The modules folder. Nothing here loads code. */
#ifndef WRP_FORMAT_MODULES_H
#define WRP_FORMAT_MODULES_H

#include "engine/format/file.h"

/* Finds each listed module in `folder`, or if that is NULL among `given`, and checks that it defines its kernels. */
WRP_MUST_USE wrp_status wrp_modules_read(wrp_file *file, const char *folder, const wrp_named_bytes *given,
                                         size_t given_count, wrp_error *err);

typedef struct wrp_module_file_name {
    char text[112];
} wrp_module_file_name;

/* It holds a digest of the code. Warp needs that, as it tells loaded modules apart by file name alone, and it means
 * that a save never changes a file which the previous capture uses. */
wrp_module_file_name wrp_module_saved_name(const wrp_module_entry *module);

WRP_MUST_USE wrp_status wrp_modules_write(const wrp_program *program, const char *folder, wrp_error *err);

#endif
