#include "engine/format/container.h"

enum {
    HEADER_SIZE = 64,
    ENTRY_SIZE = 32,
    MAGIC_SIZE = 4,
    MOST_SECTIONS = 256
};

/* Formats 13 and 14 differ from 15 only in the records that they lack. */
enum {
    OLDEST_WARP_VERSION = 13,
    NEWEST_WARP_VERSION = 15,
    NEWEST_EXTENDED_VERSION = 1
};

static const char *const section_names[WRP_SECTION_KINDS] = {"metadata", "memory", "operations"};

const char *wrp_format_magic(wrp_format format) {
    return format.extended ? "WRPX" : "WRP1";
}

static bool is_beyond_warp(const wrp_program *program) {
    WRP_EACH (module, program->modules)
        if (module->beyond_warp) return true;
    WRP_EACH (object, program->objects)
        if (!object->shape.item_count) return true; /* Warp cannot query an empty mesh */
    wrp_footprint footprint;
    WRP_EACH (op, program->ops)
        if (wrp_op_check(program, op, &footprint, NULL) == WRP_OK && footprint.warp_refuses) return true;
    return false;
}

wrp_format wrp_format_for(const wrp_program *program) {
    bool extended = is_beyond_warp(program);
    return (wrp_format){extended, extended ? NEWEST_EXTENDED_VERSION : NEWEST_WARP_VERSION};
}

static wrp_status check_version(wrp_format format, wrp_error *err) {
    uint32_t oldest = format.extended ? 1 : OLDEST_WARP_VERSION;
    uint32_t newest = format.extended ? NEWEST_EXTENDED_VERSION : NEWEST_WARP_VERSION;
    if (format.version >= oldest && format.version <= newest) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "%s format version %" PRIu32 " is not supported (this release reads %" PRIu32 " to %" PRIu32
                    "); %srecapture with %s",
                    wrp_format_magic(format), format.version, oldest, newest,
                    format.version > newest ? "use a newer wrp, or " : "",
                    format.extended ? "this release" : "Warp 1.15 to 1.17");
}

static wrp_status read_magic(wrp_file *file, wrp_reader *header, wrp_error *err) {
    if (!header->size) return WRP_FAIL(err, WRP_MALFORMED, "the file is empty");
    wrp_bytes magic = wrp_read_bytes(header, WRP_MIN(header->size, MAGIC_SIZE));
    file->format.extended = memcmp(magic.data, "WRP1", magic.size) != 0;
    if (file->format.extended && memcmp(magic.data, "WRPX", magic.size) != 0)
        return WRP_FAIL(err, WRP_MALFORMED, "not a .wrp file: the magic at byte 0 is neither WRP1 nor WRPX");
    if (header->size < HEADER_SIZE)
        return WRP_FAIL(err, WRP_MALFORMED, "the file is cut short at byte %zu, inside its header", header->size);
    return WRP_OK;
}

static wrp_status read_header(wrp_file *file, wrp_section *table, wrp_error *err) {
    uint8_t bytes[HEADER_SIZE];
    wrp_reader header = {.data = bytes, .size = WRP_MIN(file->source.size, sizeof bytes)};
    WRP_TRY(wrp_source_read(&file->source, 0, bytes, header.size, err));
    WRP_TRY(read_magic(file, &header, err));
    file->format.version = wrp_read_u32(&header);
    WRP_TRY(check_version(file->format, err));

    uint32_t flags = wrp_read_u32(&header), section_count = wrp_read_u32(&header);
    *table = (wrp_section){wrp_read_u64(&header), (uint64_t)section_count * ENTRY_SIZE};
    uint8_t device = wrp_read_u8(&header);
    wrp_read_bytes(&header, 3);
    file->program.arch = wrp_read_u32(&header);
    if (device > WRP_TARGET_CPU)
        return WRP_FAIL(err, WRP_MALFORMED, "the device at byte 24 is %u, neither CUDA (0) nor CPU (1)", device);
    file->program.target = (wrp_target)device;
    if (section_count > MOST_SECTIONS)
        return WRP_FAIL(err, WRP_MALFORMED, "the section count at byte 12 is %" PRIu32 ", above %d", section_count,
                        MOST_SECTIONS);
    return flags ? wrp_file_warn(file, err, "the header sets unknown flags 0x%" PRIx32, flags) : WRP_OK;
}

/* `taken` holds the header, the table and the sections so far. */
static wrp_status claim(const wrp_file *file, wrp_section *taken, size_t taken_count, wrp_section part,
                        const char *name, wrp_error *err) {
    if (!wrp_fits(part.offset, part.size, file->source.size))
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the file is cut short at byte %" PRIu64 ": the %s section has %" PRIu64
                        " bytes from byte %" PRIu64,
                        file->source.size, name, part.size, part.offset);
    for (size_t i = 0; i < taken_count; i++)
        if (wrp_overlap(taken[i].offset, taken[i].size, part.offset, part.size))
            return WRP_FAIL(err, WRP_MALFORMED, "the %s section at byte %" PRIu64 " overlaps another part of the file",
                            name, part.offset);
    taken[taken_count] = part;
    return WRP_OK;
}

wrp_status wrp_container_read(wrp_file *file, wrp_section sections[WRP_SECTION_KINDS], wrp_error *err) {
    wrp_section table, taken[2 + MOST_SECTIONS] = {{0, HEADER_SIZE}};
    size_t taken_count = 1;
    WRP_TRY(read_header(file, &table, err));
    WRP_TRY(claim(file, taken, taken_count++, table, "table", err));

    bool seen[WRP_SECTION_KINDS] = {false};
    for (uint64_t at = table.offset; at < table.offset + table.size; at += ENTRY_SIZE) {
        uint8_t bytes[ENTRY_SIZE];
        WRP_TRY(wrp_source_read(&file->source, at, bytes, sizeof bytes, err));
        wrp_reader entry = {.data = bytes, .size = sizeof bytes};
        uint32_t kind = wrp_read_u32(&entry) - 1;
        wrp_read_u32(&entry);
        wrp_section section = {.offset = wrp_read_u64(&entry)};
        section.size = wrp_read_u64(&entry);
        bool known = kind < WRP_SECTION_KINDS;
        WRP_TRY(claim(file, taken, taken_count++, section, known ? section_names[kind] : "private", err));
        if (!known) continue;
        if (seen[kind])
            return WRP_FAIL(err, WRP_MALFORMED, "the %s section is listed again at byte %" PRIu64, section_names[kind],
                            at);
        seen[kind] = true;
        sections[kind] = section;
    }
    for (size_t kind = 0; kind < WRP_SECTION_KINDS; kind++) {
        if (!seen[kind]) sections[kind] = (wrp_section){0};
        if (!sections[kind].size) WRP_TRY(wrp_file_warn(file, err, "there is no %s section", section_names[kind]));
    }
    return WRP_OK;
}

void wrp_container_write(wrp_writer *out, const wrp_program *program, const uint64_t sizes[WRP_SECTION_KINDS]) {
    wrp_format format = wrp_format_for(program);
    wrp_put_bytes(out, wrp_format_magic(format), MAGIC_SIZE);
    wrp_put_integer(out, format.version, 4);
    wrp_put_zeros(out, 4);
    wrp_put_integer(out, WRP_SECTION_KINDS, 4);
    wrp_put_integer(out, HEADER_SIZE, 8);
    wrp_put_integer(out, program->target, 4);
    wrp_put_integer(out, program->arch, 4);
    wrp_put_zeros(out, 32);
    uint64_t offset = HEADER_SIZE + WRP_SECTION_KINDS * ENTRY_SIZE;
    for (size_t kind = 0; kind < WRP_SECTION_KINDS; offset += sizes[kind++]) {
        wrp_put_integer(out, kind + 1, 4);
        wrp_put_zeros(out, 4);
        wrp_put_integer(out, offset, 8);
        wrp_put_integer(out, sizes[kind], 8);
        wrp_put_integer(out, sizes[kind], 8);
    }
}
