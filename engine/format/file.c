#include "engine/format/file.h"

#include "engine/base/options.h"
#include "engine/format/binding_types.h"
#include "engine/format/checksums.h"
#include "engine/format/metadata.h"
#include "engine/format/modules.h"
#include "engine/format/objects.h"
#include "engine/format/regions.h"
#include "engine/format/stream.h"
#include "engine/format/suspicions.h"

#include <stdarg.h>
#include <sys/stat.h>

enum {
    MOST_WARNINGS = 100
};

static wrp_status warn(wrp_file *file, const wrp_op *op, wrp_error *err, const char *format, va_list args) {
    if (file->warnings.count > MOST_WARNINGS) return WRP_OK;
    wrp_error warning;
    char text[sizeof warning.message];
    vsnprintf(text, sizeof text, format, args);
    bool is_last = file->warnings.count == MOST_WARNINGS;
    wrp_error_set(&warning, WRP_OK, "%s", is_last ? "further warnings are left out" : text);
    if (op && !is_last) wrp_op_locate_error(&file->program, op, &warning);
    const char *kept = wrp_arena_format(&file->arena, "%s", warning.message);
    if (kept && WRP_LIST_PUSH(&file->arena.allocator, file->warnings, kept)) return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a warning");
}

wrp_status wrp_file_warn(wrp_file *file, wrp_error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    wrp_status status = warn(file, NULL, err, format, args);
    va_end(args);
    return status;
}

wrp_status wrp_file_warn_at(wrp_file *file, const wrp_op *op, wrp_error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    wrp_status status = warn(file, op, err, format, args);
    va_end(args);
    return status;
}

size_t wrp_file_warning_count(const wrp_file *file) {
    return file->warnings.count;
}

const char *wrp_file_warning(const wrp_file *file, size_t index) {
    return index < file->warnings.count ? file->warnings.items[index] : NULL;
}

wrp_status wrp_file_region(const wrp_file *file, uint32_t id, const char *what, int32_t *index, wrp_error *err) {
    uint32_t found = wrp_program_find_region(&file->program, id);
    *index = found == WRP_MAP_ABSENT ? WRP_NO_REGION : (int32_t)found;
    if (found != WRP_MAP_ABSENT || id == UINT32_MAX) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "%.300s is in region %" PRIu32 ", which does not exist", what, id);
}

wrp_status wrp_file_charge(wrp_file *file, uint64_t size, wrp_error *err) {
    uint64_t limit = file->program.limits.region_bytes;
    if (!wrp_fits(file->bytes_to_load, size, limit))
        return WRP_FAIL(err, WRP_OVER_LIMIT,
                        "with its %" PRIu64 " bytes the graph is too large; the limit region_bytes is %" PRIu64, size,
                        limit);
    file->bytes_to_load += size;
    return WRP_OK;
}

wrp_status wrp_file_contents(void *file, wrp_ref start, void *data, size_t size, wrp_error *err) {
    const wrp_file *opened = file;
    const wrp_region *region = &opened->program.regions.items[start.region];
    if (!region->size_only)
        return wrp_source_read(&opened->source, region->contents_at + start.offset, data, size, err);
    memset(data, 0, size);
    return WRP_OK;
}

wrp_status wrp_capture_paths_from(wrp_capture_paths *paths, const char *path, wrp_error *err) {
    static const char suffix[] = ".wrp";
    size_t length = strnlen(path, PATH_MAX), suffix_length = sizeof suffix - 1;
    if (!length || path[length - 1] == '/')
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the path '%s' does not end in a name", path);
    if (length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0) length -= suffix_length;
    WRP_TRY(wrp_path_format(&paths->file, err, "%.*s%s", (int)length, path, suffix));
    return wrp_path_format(&paths->modules, err, "%.*s_modules", (int)length, path);
}

static wrp_status read_section(wrp_file *file, const wrp_section *section,
                               wrp_status (*decode)(wrp_file *, wrp_reader *, wrp_error *), wrp_error *err) {
    if (!section) return WRP_OK;
    uint8_t *bytes = wrp_block_create(&file->arena.allocator, section->size, 1);
    if (!bytes) return WRP_FAIL_NO_MEMORY(err, wrp_section_name(section->kind));
    wrp_reader reader = {.data = bytes, .size = section->size, .origin = section->offset};
    wrp_status status = wrp_source_read(&file->source, section->offset, bytes, section->size, err);
    if (status == WRP_OK) status = decode(file, &reader, err);
    wrp_block_destroy(&file->arena.allocator, bytes, section->size);
    return status;
}

static wrp_status read_program(wrp_file *file, const wrp_container *container, wrp_error *err) {
    WRP_TRY(wrp_regions_read(file, *container->of[WRP_SECTION_MEMORY], err));
    WRP_TRY(read_section(file, container->of[WRP_SECTION_METADATA], wrp_metadata_read, err));
    WRP_TRY(read_section(file, container->of[WRP_SECTION_TYPES], wrp_binding_types_read, err));
    return read_section(file, container->of[WRP_SECTION_OPERATIONS], wrp_stream_read, err);
}

static wrp_status read_capture(wrp_file *file, const wrp_module_files *modules, wrp_error *err) {
    wrp_container container;
    WRP_TRY(wrp_container_read(file, &container, err));
    WRP_TRY(wrp_stream_check_count(file, *container.of[WRP_SECTION_OPERATIONS], err));
    WRP_TRY(wrp_checksums_read(file, &container, err));
    wrp_status status = read_program(file, &container, err);
    /* Damage to the region table can show as any other fault, and is then the better explanation. */
    if (status == WRP_OK || status == WRP_MALFORMED) WRP_TRY(wrp_checksums_check_memory(file, &container, err));
    WRP_TRY(status);
    WRP_TRY(wrp_checksums_check_module_count(file, &container, err));
    WRP_TRY(wrp_objects_check_contents(file, err));
    return wrp_modules_read(file, modules, err);
}

static wrp_status read_path(wrp_file *file, const wrp_file_desc *desc, wrp_module_files modules, wrp_error *err) {
    wrp_capture_paths paths;
    WRP_TRY(wrp_capture_paths_from(&paths, desc->path, err));
    /* NAME means NAME.wrp, as it does when saving. Only where that is missing is it the name of the file itself. */
    struct stat about;
    bool as_given = stat(paths.file.text, &about) != 0 && stat(desc->path, &about) == 0;
    const char *path = wrp_arena_format(&file->arena, "%s", as_given ? desc->path : paths.file.text);
    if (!path) return WRP_FAIL_NO_MEMORY(err, "a path");
    WRP_TRY(wrp_source_open(&file->source, path, err));
    modules.folder = paths.modules.text;
    return read_capture(file, &modules, err);
}

static wrp_status raise_suspicions(wrp_file *file, wrp_error *err) {
    wrp_arena scratch = {.allocator = file->arena.allocator};
    wrp_region_use *uses = wrp_arena_take(&scratch, file->program.regions.count, sizeof *uses);
    wrp_status status = uses ? wrp_suspect_uses(file, uses, err) : WRP_FAIL_NO_MEMORY(err, "the regions' uses");
    if (status == WRP_OK) status = wrp_suspect_addresses(file, uses, &scratch, err);
    wrp_arena_deinit(&scratch);
    return status;
}

wrp_status wrp_file_open_without(const wrp_file_desc *given, unsigned left_out, wrp_file **out, wrp_error *err) {
    *out = NULL;
    wrp_file_desc desc;
    wrp_allocator allocator;
    wrp_limits limits;
    WRP_TRY(WRP_SIZED_READ(wrp_file_desc, &desc, given, err));
    WRP_TRY(wrp_allocator_choose(desc.allocator, &allocator, err));
    WRP_TRY(wrp_limits_choose(desc.limits, &limits, err));
    if (!desc.path == !desc.bytes.data || (desc.module_count && (desc.path || !desc.modules)))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "give either a path, or bytes and their modules");

    wrp_file *file = wrp_block_create_zero(&allocator, sizeof *file);
    if (!file) return WRP_FAIL_NO_MEMORY(err, "a file");
    file->references = 1;
    file->arena.allocator = allocator;
    file->source = (wrp_source){.memory = desc.bytes.data, .size = desc.bytes.size};
    wrp_program_init(&file->program, &allocator, &limits);
    wrp_module_files modules = {NULL, desc.modules, desc.module_count, left_out & WRP_WITHOUT_LINKED};
    wrp_status status = desc.path ? read_path(file, &desc, modules, err) : read_capture(file, &modules, err);
    if (status == WRP_OK && (desc.on_warning || !(left_out & WRP_WITHOUT_SUSPICIONS)))
        status = raise_suspicions(file, err);
    for (size_t i = 0; status == WRP_OK && desc.on_warning && i < file->warnings.count; i++)
        desc.on_warning(desc.user, file->warnings.items[i]);
    if (status == WRP_OK)
        *out = file;
    else
        wrp_file_release(file);
    return status;
}

wrp_status wrp_file_open(const wrp_file_desc *desc, wrp_file **out, wrp_error *err) {
    WRP_REQUIRE(out, err);
    return wrp_file_open_without(desc, 0, out, err);
}

wrp_file *wrp_file_retain(wrp_file *file) {
    if (file) wrp_refcount_raise(&file->references);
    return file;
}

void wrp_file_release(wrp_file *file) {
    if (!file || !wrp_refcount_drop(&file->references)) return;
    wrp_allocator allocator = file->arena.allocator;
    wrp_source_close(&file->source);
    wrp_program_deinit(&file->program);
    wrp_map_deinit(&file->object_by_handle, &allocator);
    wrp_map_deinit(&file->kernel_by_bare_key, &allocator);
    WRP_LIST_DESTROY(&allocator, file->warnings);
    wrp_arena_deinit(&file->arena);
    wrp_block_destroy(&allocator, file, sizeof *file);
}
