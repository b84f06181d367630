#include "engine/format/regions.h"

enum {
    COUNT_SIZE = 4,
    ENTRY_SIZE = 24
};

/* Takes `size` bytes from the front of `rest`. */
static wrp_status take(wrp_window *window, wrp_section *rest, void *data, uint64_t size, wrp_error *err) {
    if (size > rest->size)
        return WRP_FAIL(err, WRP_MALFORMED,
                        "%" PRIu64 " bytes at byte %" PRIu64 " run past the end of the memory section", size,
                        rest->offset);
    if (data) WRP_TRY(wrp_window_read(window, rest->offset, data, size, err));
    rest->offset += size;
    rest->size -= size;
    return WRP_OK;
}

static wrp_status read_region(wrp_file *file, wrp_window *window, wrp_section *rest, wrp_error *err) {
    uint8_t bytes[ENTRY_SIZE];
    WRP_TRY(take(window, rest, bytes, sizeof bytes, err));
    wrp_reader entry = {.data = bytes, .size = sizeof bytes};
    wrp_region region = {.id = wrp_read_u32(&entry), .contents_at = rest->offset};
    region.element_size = wrp_read_u32(&entry);
    region.size = wrp_read_u64(&entry);
    uint8_t has_contents = wrp_read_u8(&entry);
    region.size_only = !has_contents;

    if (region.id < 1 || region.id > INT32_MAX)
        return WRP_FAIL(err, WRP_MALFORMED, "the id is %" PRIu32 ", outside 1 to %d", region.id, INT32_MAX);
    if (has_contents > 1) return WRP_FAIL(err, WRP_MALFORMED, "has_contents is %u, neither 0 nor 1", has_contents);
    if (has_contents) WRP_TRY(take(window, rest, NULL, region.size, err));
    WRP_TRY(wrp_file_charge(file, region.size, err));
    return wrp_program_add_region(&file->program, region, err);
}

wrp_status wrp_regions_read(wrp_file *file, wrp_section section, wrp_error *err) {
    uint32_t count;
    wrp_window window = {.source = &file->source};
    WRP_TRY(take(&window, &section, &count, COUNT_SIZE, err));
    wrp_reader left = {.size = section.size, .origin = section.offset};
    WRP_TRY(wrp_reader_expect(&left, count, ENTRY_SIZE, "regions", err));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t at = section.offset;
        WRP_TRY_AT(read_region(file, &window, &section, err), err, "region entry %" PRIu32 " at byte %" PRIu64, i, at);
    }
    if (!section.size) return WRP_OK;
    return wrp_file_warn(file, err, "%" PRIu64 " bytes follow the last region, at byte %" PRIu64, section.size,
                         section.offset);
}

uint64_t wrp_regions_section_size(const wrp_program *program) {
    uint64_t size = COUNT_SIZE;
    WRP_EACH (region, program->regions) size += ENTRY_SIZE + (region->size_only ? 0 : region->size);
    return size;
}

size_t wrp_regions_piece_size(const wrp_program *program) {
    uint64_t largest = 1;
    WRP_EACH (region, program->regions)
        if (!region->size_only) largest = WRP_MAX(largest, region->size);
    return WRP_MIN(largest, WRP_PIECE_SIZE);
}

static wrp_status write_all(wrp_sink *sink, const wrp_program *program, wrp_contents contents, void *piece,
                            wrp_error *err) {
    uint32_t count = (uint32_t)program->regions.count;
    WRP_TRY(wrp_sink_write(sink, &count, COUNT_SIZE, err));
    for (uint32_t i = 0; i < count; i++) {
        const wrp_region *region = &program->regions.items[i];
        uint64_t entry[] = {region->id | (uint64_t)region->element_size << 32, region->size, !region->size_only};
        WRP_TRY(wrp_sink_write(sink, entry, ENTRY_SIZE, err));
        for (uint64_t at = 0; !region->size_only && at < region->size; at += WRP_PIECE_SIZE) {
            size_t size = WRP_MIN(region->size - at, WRP_PIECE_SIZE);
            WRP_TRY(contents.read(contents.user, (wrp_ref){(int32_t)i, at}, piece, size, err));
            WRP_TRY(wrp_sink_write(sink, piece, size, err));
        }
    }
    return WRP_OK;
}

wrp_status wrp_regions_write(wrp_sink *sink, const wrp_program *program, wrp_contents contents, wrp_error *err) {
    size_t piece_size = wrp_regions_piece_size(program);
    void *piece = wrp_block_create(&program->arena.allocator, piece_size, 1);
    if (!piece) return WRP_FAIL_NO_MEMORY(err, "saving regions");
    wrp_status status = write_all(sink, program, contents, piece, err);
    wrp_block_destroy(&program->arena.allocator, piece, piece_size);
    return status;
}
