/* What formats 18 and later add to a module's entry: how Warp may compile a CUDA module again, for another GPU. We
 * never do, and keep it for Warp. */
#ifndef WRP_FORMAT_RECIPES_H
#define WRP_FORMAT_RECIPES_H

#include "engine/base/writer.h"
#include "engine/format/module_files.h"

WRP_MUST_USE wrp_status wrp_recipe_read(wrp_file *file, wrp_reader *in, wrp_module_recipe *recipe, wrp_error *err);
/* Warp states a digest only for a CUDA module that it saves with its source, and then runs no other code. */
WRP_MUST_USE wrp_status wrp_recipe_check_code(const wrp_module_entry *module, wrp_error *err);
/* Warp needs the source only for another GPU, so a capture may do without it. */
WRP_MUST_USE wrp_status wrp_recipe_read_source(wrp_file *file, const wrp_module_files *files, wrp_module_recipe *recipe,
                                               wrp_error *err);
void wrp_recipe_write(wrp_writer *out, const wrp_module_entry *module);

#endif
