/* The modules folder. Nothing here loads code. */
#ifndef WRP_FORMAT_MODULES_H
#define WRP_FORMAT_MODULES_H

#include "engine/format/module_files.h"

/* Finds each listed module, and checks that it is the one that was saved, is of the right kind, and defines its
 * kernels as they are launched. */
WRP_MUST_USE wrp_status wrp_modules_read(wrp_file *file, const wrp_module_files *files, wrp_error *err);

/* Fails because the kernel's module lacks that symbol. */
wrp_status wrp_kernel_refuse_missing(const wrp_program *program, const wrp_kernel_entry *kernel, const char *symbol,
                                     wrp_error *err);

/* Puts "at byte 188, module 'NAME': " in front of the message. */
void wrp_module_locate_error(const wrp_module_entry *module, wrp_error *err);

#endif
