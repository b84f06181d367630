#include "engine/format/metadata.h"

#include "engine/base/options.h"
#include "engine/format/additions.h"
#include "engine/format/binding_types.h"
#include "engine/format/objects.h"
#include "engine/format/recipes.h"

wrp_status wrp_text_read(wrp_file *file, wrp_reader *in, const char *what, const char **out, wrp_error *err) {
    wrp_bytes text = wrp_read_bytes(in, wrp_read_u32(in));
    WRP_TRY(wrp_reader_check(in, what, err));
    WRP_TRY(wrp_name_check(text, &file->program.limits, what, WRP_MALFORMED, err));
    *out = wrp_arena_copy(&file->program.arena, text.data, text.size);
    return *out ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "a name");
}

static wrp_status read_module(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_module_entry module = {.position = wrp_reader_position(in)};
    WRP_TRY(wrp_text_read(file, in, "the id", &module.id, err));
    WRP_TRY(wrp_text_read(file, in, "the name", &module.name, err));
    WRP_TRY(wrp_text_read(file, in, "the file name", &module.file_name, err));
    module.arch = wrp_read_u32(in);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    if (file->format->names_producer) WRP_TRY(wrp_recipe_read(file, in, &module.recipe, err));
    return wrp_program_add_module(&file->program, module, err);
}

static wrp_status read_kernel(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_kernel_entry kernel = {.position = wrp_reader_position(in)};
    const char *module_id;
    WRP_TRY(wrp_text_read(file, in, "the key", &kernel.key, err));
    WRP_TRY(wrp_text_read(file, in, "the module id", &module_id, err));
    WRP_TRY(wrp_text_read(file, in, "the forward symbol", &kernel.forward_symbol, err));
    WRP_TRY(wrp_text_read(file, in, "the backward symbol", &kernel.backward_symbol, err));
    kernel.forward_shared_size = wrp_read_u32(in);
    kernel.backward_shared_size = wrp_read_u32(in);
    kernel.block_size = wrp_read_u32(in);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    kernel.module = wrp_program_find_module(&file->program, wrp_text_bytes(module_id));
    if (kernel.module == WRP_MAP_ABSENT)
        return WRP_FAIL(err, WRP_MALFORMED, "kernel '%.200s' is in module '%.200s', which is not listed; recapture",
                        kernel.key, module_id);
    WRP_TRY(wrp_program_add_kernel(&file->program, kernel, err));
    wrp_bytes key = wrp_text_bytes(kernel.key);
    if (!file->format->kernels_by_key || wrp_map_find(&file->kernel_by_bare_key, 0, key) != WRP_MAP_ABSENT ||
        wrp_map_add(&file->kernel_by_bare_key, &file->arena.allocator, 0, key,
                    (uint32_t)file->program.kernels.count - 1))
        return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a kernel");
}

static wrp_status read_binding(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_binding binding = {0};
    WRP_TRY(wrp_text_read(file, in, "the name", &binding.name, err));
    uint32_t id = wrp_read_u32(in);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    WRP_TRY(wrp_file_region(file, id, binding.name, &binding.start.region, err));
    if (wrp_ref_present(binding.start)) binding.size = file->program.regions.items[binding.start.region].size;
    return wrp_program_add_binding(&file->program, binding, err);
}

static const struct {
    const char *name, *plural;
    uint64_t least_size;
    wrp_status (*read)(wrp_file *file, wrp_reader *in, wrp_error *err);
} lists[] = {
    {"module", "modules", 16, read_module},
    {"kernel", "kernels", 28, read_kernel},
    {"binding", "bindings", 8, read_binding},
    {"mesh", "meshes", 32, wrp_mesh_entry_read},
    {"handle slot", "handle slots", 20, wrp_slot_entry_read},
};

/* Warp's files have no checksum, and one flipped bit turns 10 into 14, or 20 into 16. No release that reads format 15
 * looks at this copy, so there it only must not name another layout. */
static wrp_status check_version_again(const wrp_file *file, wrp_reader *section, wrp_error *err) {
    uint32_t version = wrp_read_u32(section);
    const wrp_format *named = wrp_format_find(false, version);
    WRP_TRY(wrp_reader_check(section, "the metadata section", err));
    if (file->format->extended || wrp_formats_are_alike(file->format, named ? named : wrp_format_find(false, 15)))
        return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "the header says format version %" PRIu32 ", and byte %" PRIu64 " says version %" PRIu32
                    "; the file is damaged or was relabelled, so restore it, or recapture",
                    file->format->version, section->origin, version);
}

wrp_status wrp_metadata_read(wrp_file *file, wrp_reader *section, wrp_error *err) {
    WRP_TRY(check_version_again(file, section, err));
    if (file->format->names_producer)
        WRP_TRY_AT(wrp_text_read(file, section, "the release of Warp", &file->program.producer, err), err,
                   "at byte %" PRIu64, section->origin + 4);
    uint64_t arch_at = wrp_reader_position(section);
    uint32_t arch = wrp_read_u32(section), counts[WRP_COUNT_OF(lists)];
    for (size_t list = 0; list < WRP_COUNT_OF(lists); list++) counts[list] = wrp_read_u32(section);
    WRP_TRY(wrp_reader_check(section, "the metadata section", err));
    /* Warp goes by this copy and ignores the header's device, so a file that has both must agree with itself. */
    if (arch != file->program.arch)
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the header says device %s with architecture %" PRIu32 ", and byte %" PRIu64
                        " says architecture %" PRIu32 " (0 is the CPU, any other is CUDA); recapture",
                        wrp_target_name(file->program.target), file->program.arch, arch_at, arch);

    for (size_t list = 0; list < WRP_COUNT_OF(lists); list++) {
        WRP_TRY(wrp_reader_expect(section, counts[list], lists[list].least_size, lists[list].plural, err));
        for (uint32_t i = 0; i < counts[list]; i++) {
            uint64_t at = wrp_reader_position(section);
            WRP_TRY_AT(lists[list].read(file, section, err), err, "%s %" PRIu32 " at byte %" PRIu64, lists[list].name,
                       i, at);
        }
    }
    if (file->format->has_additions) WRP_TRY(wrp_additions_read(file, section, err));
    size_t binding_count = file->program.bindings.count;
    const char *ambiguous = wrp_program_sort_bindings(&file->program);
    if (file->format->has_additions && file->program.bindings.count != binding_count)
        return WRP_FAIL(err, WRP_MALFORMED, "the metadata at byte %" PRIu64 " gives two bindings one name",
                        section->origin);
    if (ambiguous) WRP_TRY(wrp_file_warn(file, err, "binding '%s' names two regions; the later is used", ambiguous));
    if (!wrp_reader_left(section)) return WRP_OK;
    return wrp_file_warn(file, err, "%zu bytes follow the metadata, at byte %" PRIu64, wrp_reader_left(section),
                         wrp_reader_position(section));
}

void wrp_text_write(wrp_writer *out, const char *text) {
    wrp_put_integer(out, strlen(text), 4);
    wrp_put_bytes(out, text, strlen(text));
}

void wrp_metadata_write(wrp_writer *out, const wrp_program *program, const wrp_format *format) {
    wrp_put_integer(out, format->version, 4);
    if (format->names_producer) wrp_text_write(out, program->producer);
    uint64_t front[] = {program->arch,
                        program->modules.count,
                        program->kernels.count,
                        wrp_region_binding_count(program),
                        wrp_mesh_entry_count(program, format),
                        wrp_slot_entry_count(program, format)};
    for (size_t i = 0; i < WRP_COUNT_OF(front); i++) wrp_put_integer(out, front[i], 4);
    WRP_EACH (module, program->modules) {
        wrp_text_write(out, module->id);
        wrp_text_write(out, module->name);
        wrp_text_write(out, wrp_module_saved_name(module).text);
        wrp_put_integer(out, module->arch, 4);
        if (format->names_producer) wrp_recipe_write(out, module);
    }
    WRP_EACH (kernel, program->kernels) {
        wrp_text_write(out, kernel->key);
        wrp_text_write(out, program->modules.items[kernel->module].id);
        wrp_text_write(out, kernel->forward_symbol);
        wrp_text_write(out, kernel->backward_symbol);
        wrp_put_integer(out, kernel->forward_shared_size, 4);
        wrp_put_integer(out, kernel->backward_shared_size, 4);
        wrp_put_integer(out, kernel->block_size, 4);
    }
    WRP_EACH (binding, program->bindings) {
        if (binding->kind != WRP_BINDS_REGION) continue;
        wrp_text_write(out, binding->name);
        wrp_put_integer(out, wrp_program_region_id(program, binding->start), 4);
    }
    wrp_object_entries_write(out, program, format);
    if (format->has_additions) wrp_additions_write(out, program);
}
