#include "engine/format/checksums.h"

enum {
    FRONT_SIZE = 8, /* the version, and the count of modules */
    WRITTEN_PARTS = 2 + WRP_SECTION_KINDS,
    PIECE_SIZE = 16 << 10
};

/* Each part has a digest. That of the section itself comes last, after those of the modules. */
static uint64_t size_for(uint64_t part_count, uint64_t module_count) {
    return FRONT_SIZE + (part_count + module_count) * sizeof(wrp_digest);
}

static wrp_status check_part(const wrp_file *file, wrp_section part, wrp_digest wanted, wrp_error *err) {
    uint8_t piece[PIECE_SIZE];
    wrp_digester digester;
    wrp_digester_init(&digester);
    for (uint64_t at = 0; at < part.size; at += sizeof piece) {
        size_t size = WRP_MIN(part.size - at, sizeof piece);
        WRP_TRY(wrp_source_read(&file->source, part.offset + at, piece, size, err));
        wrp_digester_add(&digester, (wrp_bytes){piece, size});
    }
    if (wrp_digests_equal(wrp_digester_result(&digester), wanted)) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "%s, from byte %" PRIu64 " to %" PRIu64 ", does not match its checksum: the file was damaged or "
                    "changed after it was saved; restore it, or recapture",
                    wrp_section_name(part.kind), part.offset, part.offset + part.size);
}

static wrp_status check_parts(const wrp_file *file, const wrp_container *container, bool memory, wrp_error *err) {
    const wrp_digest *next = file->checksums.of_parts;
    for (const wrp_section *part = container->parts; next && part < container->parts + container->part_count; part++) {
        if (part->kind == WRP_SECTION_CHECKSUMS) continue;
        if ((part->kind == WRP_SECTION_MEMORY) == memory) WRP_TRY(check_part(file, *part, *next, err));
        next++;
    }
    return WRP_OK;
}

static wrp_status read_module_count(const wrp_file *file, wrp_section section, size_t part_count, uint32_t *count,
                                    wrp_error *err) {
    uint8_t bytes[FRONT_SIZE];
    wrp_reader front = {.data = bytes, .size = WRP_MIN(section.size, sizeof bytes), .origin = section.offset};
    WRP_TRY(wrp_source_read(&file->source, section.offset, bytes, front.size, err));
    WRP_TRY(wrp_section_version_read(&front, section.kind, err));
    *count = wrp_read_u32(&front);
    if (section.size == size_for(part_count, *count)) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "the checksums section at byte %" PRIu64 " has %" PRIu64 " bytes, and %zu sections with %" PRIu32
                    " modules need %" PRIu64 "; the file is damaged",
                    section.offset, section.size, part_count - 2, *count, size_for(part_count, *count));
}

wrp_status wrp_checksums_read(wrp_file *file, const wrp_container *container, wrp_error *err) {
    if (!container->of[WRP_SECTION_CHECKSUMS]) return WRP_OK;
    wrp_section section = *container->of[WRP_SECTION_CHECKSUMS];
    uint32_t module_count;
    WRP_TRY(read_module_count(file, section, container->part_count, &module_count, err));
    size_t count = container->part_count + module_count;
    wrp_digest *digests = wrp_arena_take(&file->arena, count, sizeof *digests);
    if (!digests) return WRP_FAIL_NO_MEMORY(err, "the checksums");
    WRP_TRY(wrp_source_read(&file->source, section.offset + FRONT_SIZE, digests, count * sizeof *digests, err));
    section.size -= sizeof *digests;
    WRP_TRY(check_part(file, section, digests[count - 1], err));
    file->checksums = (wrp_checksums){digests, digests + container->part_count - 1, module_count};
    return check_parts(file, container, false, err);
}

wrp_status wrp_checksums_check_memory(const wrp_file *file, const wrp_container *container, wrp_error *err) {
    return check_parts(file, container, true, err);
}

wrp_status wrp_checksums_check_module_count(const wrp_file *file, const wrp_container *container, wrp_error *err) {
    if (!file->checksums.of_parts || file->checksums.module_count == file->program.modules.count) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "the checksums section at byte %" PRIu64 " has %zu modules, and the file %zu",
                    container->of[WRP_SECTION_CHECKSUMS]->offset, file->checksums.module_count,
                    file->program.modules.count);
}

wrp_status wrp_checksums_check_module(const wrp_file *file, size_t index, wrp_digest found, wrp_error *err) {
    if (!file->checksums.of_parts || wrp_digests_equal(file->checksums.of_modules[index], found)) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "it does not match its checksum: it is damaged, cut short, or not the module that was saved; "
                    "restore it, or recapture");
}

uint64_t wrp_checksums_section_size(const wrp_program *program) {
    return size_for(WRITTEN_PARTS, program->modules.count);
}

static void put_digest_of(wrp_writer *out, const void *data, size_t size) {
    wrp_digest digest = wrp_digest_of((wrp_bytes){data, size}, 0);
    wrp_put_bytes(out, &digest, sizeof digest);
}

void wrp_checksums_write(wrp_writer *out, const wrp_program *program, wrp_bytes container,
                         const wrp_digest sections[WRP_SECTION_CHECKSUMS]) {
    wrp_put_integer(out, WRP_SECTION_VERSION, 4);
    wrp_put_integer(out, program->modules.count, 4);
    put_digest_of(out, container.data, WRP_HEADER_SIZE);
    put_digest_of(out, (const uint8_t *)container.data + WRP_HEADER_SIZE, container.size - WRP_HEADER_SIZE);
    wrp_put_bytes(out, sections, WRP_SECTION_CHECKSUMS * sizeof *sections);
    WRP_EACH (module, program->modules) put_digest_of(out, module->code.data, module->code.size);
    put_digest_of(out, out->bytes.items, out->bytes.count);
}
