/* The parts of a file that are too large for its description. */
#include "engine/format/objects.h"

/* The handle at `place` may stick out of either end of the span that `data` holds. */
static wrp_status renumber_handle(const wrp_file *file, wrp_ref place, uint64_t offset, uint8_t *data, size_t size,
                                  wrp_error *err) {
    uint64_t handle;
    uint32_t object;
    WRP_TRY(wrp_file_contents((void *)file, place, &handle, sizeof handle, err));
    handle = wrp_file_object(file, handle, &object, NULL) == WRP_OK ? wrp_saved_handle(object) : 0;
    uint64_t first = WRP_MAX(place.offset, offset), end = WRP_MIN(place.offset + sizeof handle, offset + size);
    memcpy(data + (first - offset), (const uint8_t *)&handle + (first - place.offset), end - first);
    return WRP_OK;
}

wrp_status wrp_file_read(const wrp_file *file, uint64_t region_id, uint64_t offset, void *data, size_t size,
                         wrp_error *err) {
    WRP_REQUIRE(file, err);
    uint32_t index = wrp_program_find_region(&file->program, region_id);
    if (index == WRP_MAP_ABSENT) return WRP_FAIL(err, WRP_NOT_FOUND, "the file has no region %" PRIu64, region_id);
    uint64_t region_size = file->program.regions.items[index].size;
    if (!wrp_fits(offset, size, region_size))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "%zu bytes at offset %" PRIu64 " do not fit in region %" PRIu64 ", which has %" PRIu64, size,
                        offset, region_id, region_size);
    if (!size) return WRP_OK;
    WRP_REQUIRE(data, err);
    wrp_ref start = {(int32_t)index, offset};
    WRP_TRY(wrp_file_contents((void *)file, start, data, size, err));
    wrp_handle_places places = wrp_handles_within(&file->program, start, size);
    WRP_EACH (place, places)
        if (!wrp_holds_pointer(&file->program, *place)) WRP_TRY(renumber_handle(file, *place, offset, data, size, err));
    return WRP_OK;
}

wrp_bytes wrp_file_module_code(const wrp_file *file, size_t index) {
    return index < file->program.modules.count ? file->program.modules.items[index].code : (wrp_bytes){0};
}
