#include "engine/format/container.h"

#include "engine/format/accidents.h"

enum {
    ENTRY_SIZE = 32,
    MAGIC_SIZE = 4,
    TABLE_PLACE_AT = 12,
    HAS_OUR_SECTIONS = 1 /* a flag of the header, so that damage to the table cannot switch the checksums off */
};

/* Ours read "wTYP" and "wSUM", far from any number that Warp may take next. */
static const uint32_t type_in_table[WRP_SECTION_KINDS] = {1, 2, 3, 0x50595477, 0x4d555377};

static const char cut_off[] = "as by a download or copy that was cut off; get it again";

const char *wrp_section_name(wrp_section_kind kind) {
    static const char *const names[] = {[WRP_SECTION_METADATA] = "the metadata section",
                                        [WRP_SECTION_MEMORY] = "the memory section",
                                        [WRP_SECTION_OPERATIONS] = "the operations section",
                                        [WRP_SECTION_TYPES] = "the types section",
                                        [WRP_SECTION_CHECKSUMS] = "the checksums section",
                                        [WRP_SECTION_PRIVATE] = "a private section",
                                        [WRP_SECTION_HEADER] = "the header",
                                        [WRP_SECTION_TABLE] = "the section table"};
    return names[kind];
}

wrp_status wrp_section_version_read(wrp_reader *section, wrp_section_kind kind, wrp_error *err) {
    uint32_t version = wrp_read_u32(section);
    WRP_TRY(wrp_reader_check(section, wrp_section_name(kind), err));
    if (version == WRP_SECTION_VERSION) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "%s at byte %" PRIu64 " has version %" PRIu32
                    "; use a newer wrp, or if the file is damaged, restore it",
                    wrp_section_name(kind), section->origin, version);
}

static wrp_status read_magic(wrp_reader *header, bool *extended, wrp_error *err) {
    if (!header->size) return WRP_FAIL(err, WRP_MALFORMED, "the file is empty: it is cut short at byte 0, %s", cut_off);
    wrp_bytes magic = wrp_read_bytes(header, WRP_MIN(header->size, MAGIC_SIZE));
    *extended = memcmp(magic.data, "WRP1", magic.size) != 0;
    if (*extended && memcmp(magic.data, "WRPX", magic.size) != 0) {
        const char *accident = wrp_accident_of((wrp_bytes){header->data, header->size});
        return WRP_FAIL(err, WRP_MALFORMED, "not a .wrp file: the magic at byte 0 is neither WRP1 nor WRPX%s%s",
                        accident ? "; it is " : "", accident ? accident : "");
    }
    if (header->size < WRP_HEADER_SIZE)
        return WRP_FAIL(err, WRP_MALFORMED, "the file is cut short at byte %zu, inside its header, %s", header->size,
                        cut_off);
    return WRP_OK;
}

static wrp_status heed_flags(wrp_file *file, uint32_t flags, wrp_error *err) {
    static const struct {
        wrp_doubt flag;
        const char *words;
    } doubts[] = {{WRP_DOUBT_ADDRESS, "held what seemed an old address with no relocation, and so does this one"},
                  {WRP_DOUBT_OVERLAP, "had regions that overlapped in the recording process, and are apart here"},
                  {WRP_DOUBT_WINDING, "had a mesh whose boxes Warp 1.13 made from uninitialised memory"}};
    for (size_t i = 0; i < WRP_COUNT_OF(doubts); i++) {
        if (!(flags & doubts[i].flag)) continue;
        file->program.doubts |= doubts[i].flag;
        WRP_TRY(wrp_file_warn(file, err, "the file that this was made from %s; validate that one for the details",
                              doubts[i].words));
    }
    uint32_t unknown = flags & ~(HAS_OUR_SECTIONS | file->program.doubts);
    return unknown ? wrp_file_warn(file, err, "the header sets unknown flags 0x%" PRIx32, unknown) : WRP_OK;
}

static wrp_status read_header(wrp_file *file, uint32_t *flags, wrp_section *table, wrp_error *err) {
    uint8_t bytes[WRP_HEADER_SIZE];
    wrp_reader header = {.data = bytes, .size = WRP_MIN(file->source.size, sizeof bytes)};
    WRP_TRY(wrp_source_read(&file->source, 0, bytes, header.size, err));
    bool extended;
    WRP_TRY(read_magic(&header, &extended, err));
    uint32_t version = wrp_read_u32(&header);
    file->program.origin = file->format = wrp_format_find(extended, version);
    if (!file->format) return wrp_format_refuse(extended, version, err);

    *flags = wrp_read_u32(&header);
    uint32_t section_count = wrp_read_u32(&header);
    *table = (wrp_section){wrp_read_u64(&header), (uint64_t)section_count * ENTRY_SIZE, WRP_SECTION_TABLE};
    uint8_t device = wrp_read_u8(&header);
    wrp_read_bytes(&header, 3);
    file->program.arch = wrp_read_u32(&header);
    if (device > WRP_TARGET_CPU)
        return WRP_FAIL(err, WRP_MALFORMED, "the device at byte 24 is %u, neither CUDA (0) nor CPU (1)", device);
    file->program.target = (wrp_target)device;
    if ((file->program.arch == 0) != (device == WRP_TARGET_CPU))
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the header says device %s with architecture %" PRIu32
                        " at byte 28 (0 is the CPU, any other is CUDA); recapture",
                        wrp_target_name(file->program.target), file->program.arch);
    if (section_count > WRP_MOST_SECTIONS)
        return WRP_FAIL(err, WRP_MALFORMED, "the section count at byte 12 is %" PRIu32 ", above %d", section_count,
                        WRP_MOST_SECTIONS);
    return heed_flags(file, *flags, err);
}

static wrp_status claim(const wrp_file *file, wrp_container *container, wrp_section part, uint64_t listed_at,
                        wrp_error *err) {
    const char *name = wrp_section_name(part.kind);
    if (!wrp_fits(part.offset, part.size, file->source.size))
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the file is cut short at byte %" PRIu64 ", %s. It says at byte %" PRIu64
                        " that %s has %" PRIu64 " bytes from byte %" PRIu64,
                        file->source.size, cut_off, listed_at, name, part.size, part.offset);
    for (const wrp_section *other = container->parts; other < container->parts + container->part_count; other++)
        if (wrp_overlap(other->offset, other->size, part.offset, part.size))
            return WRP_FAIL(err, WRP_MALFORMED, "%s at byte %" PRIu64 ", listed at byte %" PRIu64 ", overlaps %s", name,
                            part.offset, listed_at, wrp_section_name(other->kind));
    container->parts[container->part_count++] = part;
    return WRP_OK;
}

static wrp_status read_entry(wrp_file *file, wrp_container *container, uint64_t at, wrp_error *err) {
    uint8_t bytes[ENTRY_SIZE];
    WRP_TRY(wrp_source_read(&file->source, at, bytes, sizeof bytes, err));
    wrp_reader entry = {.data = bytes, .size = sizeof bytes};
    uint32_t type = wrp_read_u32(&entry);
    wrp_read_u32(&entry);
    wrp_section section = {.offset = wrp_read_u64(&entry)};
    section.size = wrp_read_u64(&entry);
    while (section.kind < WRP_SECTION_KINDS && type_in_table[section.kind] != type) section.kind++;
    file->private_sections += section.kind == WRP_SECTION_PRIVATE;
    if (section.kind != WRP_SECTION_PRIVATE) {
        if (container->of[section.kind])
            return WRP_FAIL(err, WRP_MALFORMED, "%s is listed again at byte %" PRIu64, wrp_section_name(section.kind),
                            at);
        container->of[section.kind] = &container->parts[container->part_count];
    }
    return claim(file, container, section, at, err);
}

static wrp_status check_complete(wrp_file *file, const wrp_container *container, uint32_t flags, wrp_error *err) {
    for (wrp_section_kind kind = 0; kind < WRP_SECTION_KINDS; kind++) {
        if (container->of[kind] && container->of[kind]->size) continue;
        if (flags & HAS_OUR_SECTIONS)
            return WRP_FAIL(err, WRP_MALFORMED,
                            "%s is missing, and the flag at byte 8 says that the file has all sections and their "
                            "checksums; it is damaged, so restore it, or recapture",
                            wrp_section_name(kind));
        /* Warp always writes its three, and would read a missing one as empty, which drops work silently. */
        if (kind <= WRP_SECTION_OPERATIONS)
            return WRP_FAIL(err, WRP_MALFORMED,
                            "%s is missing from the table that byte 12 describes, or is empty: the file is damaged, or "
                            "is an unfinished download or copy; get it again",
                            wrp_section_name(kind));
    }
    uint64_t end = 0;
    for (const wrp_section *part = container->parts; part < container->parts + container->part_count; part++)
        end = WRP_MAX(end, part->offset + part->size);
    if (end == file->source.size) return WRP_OK;
    return wrp_file_warn(file, err, "%" PRIu64 " bytes follow the last section, at byte %" PRIu64,
                         file->source.size - end, end);
}

wrp_status wrp_container_read(wrp_file *file, wrp_container *container, wrp_error *err) {
    uint32_t flags = 0;
    wrp_section table = {0};
    container->parts[0] = (wrp_section){0, WRP_HEADER_SIZE, WRP_SECTION_HEADER};
    container->part_count = 1;
    memset(container->of, 0, sizeof container->of);
    WRP_TRY(read_header(file, &flags, &table, err));
    WRP_TRY(claim(file, container, table, TABLE_PLACE_AT, err));
    for (uint64_t at = table.offset; at < table.offset + table.size; at += ENTRY_SIZE)
        WRP_TRY(read_entry(file, container, at, err));
    return check_complete(file, container, flags, err);
}

void wrp_container_write(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                         const uint64_t sizes[WRP_SECTION_KINDS]) {
    wrp_put_bytes(out, wrp_format_magic(format->extended), MAGIC_SIZE);
    wrp_put_integer(out, format->version, 4);
    wrp_put_integer(out, HAS_OUR_SECTIONS | program->doubts, 4);
    wrp_put_integer(out, WRP_SECTION_KINDS, 4);
    wrp_put_integer(out, WRP_HEADER_SIZE, 8);
    wrp_put_integer(out, program->target, 4);
    wrp_put_integer(out, program->arch, 4);
    wrp_put_zeros(out, 32);
    uint64_t offset = WRP_HEADER_SIZE + WRP_SECTION_KINDS * ENTRY_SIZE;
    for (size_t kind = 0; kind < WRP_SECTION_KINDS; offset += sizes[kind++]) {
        wrp_put_integer(out, type_in_table[kind], 4);
        wrp_put_zeros(out, 4);
        wrp_put_integer(out, offset, 8);
        wrp_put_integer(out, sizes[kind], 8);
        wrp_put_integer(out, sizes[kind], 8);
    }
}
