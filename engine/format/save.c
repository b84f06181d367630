#include "engine/format/save.h"

#include "engine/format/binding_types.h"
#include "engine/format/checksums.h"
#include "engine/format/metadata.h"
#include "engine/format/module_files.h"
#include "engine/format/objects.h"
#include "engine/format/stream.h"

/* The memory section stays empty, since it is too large to gather, and the checksums wait for its digest. */
typedef struct encoded {
    wrp_writer container, sections[WRP_SECTION_KINDS];
} encoded;

static wrp_bytes bytes_of(const wrp_writer *writer) {
    return (wrp_bytes){writer->bytes.items, writer->bytes.count};
}

static wrp_status encode(encoded *parts, const wrp_program *program, wrp_error *err) {
    const wrp_format *format = wrp_format_for(program);
    wrp_metadata_write(&parts->sections[WRP_SECTION_METADATA], program, format);
    WRP_TRY(wrp_stream_write(&parts->sections[WRP_SECTION_OPERATIONS], program, err));
    wrp_binding_types_write(&parts->sections[WRP_SECTION_TYPES], program);
    uint64_t sizes[WRP_SECTION_KINDS] = {[WRP_SECTION_MEMORY] = wrp_regions_section_size(program),
                                         [WRP_SECTION_CHECKSUMS] = wrp_checksums_section_size(program)};
    for (wrp_section_kind kind = 0; kind < WRP_SECTION_KINDS; kind++) {
        WRP_TRY(wrp_writer_check(&parts->sections[kind], wrp_section_name(kind), err));
        sizes[kind] += parts->sections[kind].bytes.count;
    }
    wrp_container_write(&parts->container, program, format, sizes);
    return wrp_writer_check(&parts->container, "the header", err);
}

static wrp_status write_part(wrp_sink *sink, const wrp_writer *part, wrp_error *err) {
    return wrp_sink_write(sink, part->bytes.items, part->bytes.count, err);
}

static wrp_status write_parts(wrp_sink *sink, encoded *parts, const wrp_program *program, wrp_contents contents,
                              wrp_error *err) {
    wrp_digest digests[WRP_SECTION_CHECKSUMS];
    WRP_TRY(write_part(sink, &parts->container, err));
    for (wrp_section_kind kind = 0; kind < WRP_SECTION_CHECKSUMS; kind++) {
        wrp_digester_init(&sink->written);
        WRP_TRY(kind == WRP_SECTION_MEMORY ? wrp_regions_write(sink, program, contents, err)
                                           : write_part(sink, &parts->sections[kind], err));
        digests[kind] = wrp_digester_result(&sink->written);
    }
    wrp_writer *checksums = &parts->sections[WRP_SECTION_CHECKSUMS];
    wrp_checksums_write(checksums, program, bytes_of(&parts->container), digests);
    WRP_TRY(wrp_writer_check(checksums, "the checksums", err));
    return write_part(sink, checksums, err);
}

static wrp_status save(encoded *parts, const wrp_program *program, wrp_contents contents, const char *path,
                       uint64_t flags, wrp_error *err) {
    wrp_capture_paths paths;
    wrp_sink sink;
    WRP_TRY(wrp_capture_paths_from(&paths, path, err));
    if (program->guessed_at)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "the launch at byte %" PRIu64 " has an argument whose alignment format 3 left open, and a new "
                        "file would pass the guess off as fact; it must be recaptured with a later Warp",
                        program->guessed_at);
    WRP_TRY(wrp_objects_check_saveable(program, contents, err));
    WRP_TRY(encode(parts, program, err));
    WRP_TRY(wrp_sink_open(&sink, paths.file.text, flags, err));
    wrp_status status = write_parts(&sink, parts, program, contents, err);
    if (status == WRP_OK) status = wrp_module_files_write(program, paths.modules.text, flags, err);
    return wrp_sink_close(&sink, status, err);
}

wrp_status wrp_program_save(const wrp_program *program, wrp_contents contents, const char *path, uint64_t flags,
                            wrp_error *err) {
    encoded parts = {.container.allocator = &program->arena.allocator};
    for (size_t kind = 0; kind < WRP_SECTION_KINDS; kind++) parts.sections[kind] = parts.container;
    wrp_status status = save(&parts, program, contents, path, flags, err);
    wrp_writer_deinit(&parts.container);
    for (size_t kind = 0; kind < WRP_SECTION_KINDS; kind++) wrp_writer_deinit(&parts.sections[kind]);
    return status;
}
