#include "engine/format/recipes.h"

#include "engine/base/sha256.h"
#include "engine/format/metadata.h"

enum {
    FALLBACK_AT = 1,
    NO_SOURCE = 1
};

wrp_status wrp_recipe_read(wrp_file *file, wrp_reader *in, wrp_module_recipe *recipe, wrp_error *err) {
    WRP_TRY(wrp_text_read(file, in, "the code's digest", &recipe->code_sha256, err));
    WRP_TRY(wrp_text_read(file, in, "the source's name", &recipe->source_name, err));
    WRP_TRY(wrp_text_read(file, in, "the source's digest", &recipe->source_sha256, err));
    wrp_bytes options = wrp_read_bytes(in, sizeof recipe->options);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    memcpy(recipe->options, options.data, options.size);
    return WRP_OK;
}

wrp_status wrp_recipe_check_code(const wrp_module_entry *module, wrp_error *err) {
    const char *stated = module->recipe.code_sha256;
    if (!stated || !*stated || strcmp(stated, wrp_sha256_hex(module->code).digits) == 0) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "it does not have the SHA-256 that the capture states, so it is damaged or is another capture's; "
                    "restore it, or recapture");
}

wrp_status wrp_recipe_read_source(wrp_file *file, const wrp_module_files *files, wrp_module_recipe *recipe,
                                  wrp_error *err) {
    if (!recipe->source_name || !*recipe->source_name) return WRP_OK;
    wrp_bytes source;
    wrp_error refusal;
    wrp_status status = wrp_module_file_read(file, files, recipe->source_name, &source, &refusal);
    if (status == WRP_NOT_FOUND) return WRP_OK;
    if (status != WRP_OK) return WRP_FAIL(err, status, "its source '%.300s': %s", recipe->source_name, refusal.message);
    /* A loaded graph outlives its file, and may be saved. */
    recipe->source = (wrp_bytes){wrp_arena_copy(&file->program.arena, source.data, source.size), source.size};
    return recipe->source.data ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a module's source");
}

void wrp_recipe_write(wrp_writer *out, const wrp_module_entry *module) {
    wrp_module_recipe recipe = module->recipe;
    if (*recipe.source_name && !recipe.source.data) recipe.options[FALLBACK_AT] = NO_SOURCE;
    wrp_text_write(out, recipe.code_sha256);
    wrp_text_write(out, recipe.source.data ? wrp_source_saved_name(module).text : "");
    wrp_text_write(out, recipe.source.data ? recipe.source_sha256 : "");
    wrp_put_bytes(out, recipe.options, sizeof recipe.options);
}
