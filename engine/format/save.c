#include "engine/format/save.h"

#include "engine/format/metadata.h"
#include "engine/format/modules.h"
#include "engine/format/objects.h"
#include "engine/format/stream.h"

/* All of the file but for the memory section, which is too large to gather. */
typedef struct encoded {
    wrp_writer container, metadata, operations;
} encoded;

static wrp_status encode(encoded *parts, const wrp_program *program, wrp_error *err) {
    wrp_metadata_write(&parts->metadata, program);
    WRP_TRY(wrp_writer_check(&parts->metadata, "the metadata", err));
    WRP_TRY(wrp_stream_write(&parts->operations, program, err));
    WRP_TRY(wrp_writer_check(&parts->operations, "the operations", err));
    uint64_t sizes[WRP_SECTION_KINDS] = {[WRP_SECTION_METADATA] = parts->metadata.bytes.count,
                                         [WRP_SECTION_MEMORY] = wrp_regions_section_size(program),
                                         [WRP_SECTION_OPERATIONS] = parts->operations.bytes.count};
    wrp_container_write(&parts->container, program, sizes);
    return wrp_writer_check(&parts->container, "the header", err);
}

static wrp_status write_parts(wrp_sink *sink, const encoded *parts, const wrp_program *program, wrp_contents contents,
                              wrp_error *err) {
    WRP_TRY(wrp_sink_write(sink, parts->container.bytes.items, parts->container.bytes.count, err));
    WRP_TRY(wrp_sink_write(sink, parts->metadata.bytes.items, parts->metadata.bytes.count, err));
    WRP_TRY(wrp_regions_write(sink, program, contents, err));
    return wrp_sink_write(sink, parts->operations.bytes.items, parts->operations.bytes.count, err);
}

static wrp_status save(encoded *parts, const wrp_program *program, wrp_contents contents, const char *path,
                       wrp_error *err) {
    wrp_capture_paths paths;
    wrp_sink sink;
    WRP_TRY(wrp_capture_paths_from(&paths, path, err));
    WRP_TRY(wrp_objects_check_saveable(program, contents, err));
    WRP_TRY(encode(parts, program, err));
    WRP_TRY(wrp_sink_open(&sink, paths.file.text, err));
    wrp_status status = write_parts(&sink, parts, program, contents, err);
    if (status == WRP_OK) status = wrp_modules_write(program, paths.modules.text, err);
    return wrp_sink_close(&sink, status, err);
}

wrp_status wrp_program_save(const wrp_program *program, wrp_contents contents, const char *path, wrp_error *err) {
    wrp_writer empty = {.allocator = &program->arena.allocator};
    encoded parts = {empty, empty, empty};
    wrp_status status = save(&parts, program, contents, path, err);
    wrp_writer_deinit(&parts.container);
    wrp_writer_deinit(&parts.metadata);
    wrp_writer_deinit(&parts.operations);
    return status;
}
