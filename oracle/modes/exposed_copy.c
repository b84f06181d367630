/* The places below are the format's, and owe nothing to the engine's tables. Numbers are little-endian, like the host.
 */
#include "oracle/modes/exposed_copy.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    SECTION_COUNT_AT = 12,
    TABLE_OFFSET_AT = 16,
    TABLE_ENTRY_SIZE = 32,
    SECTION_OFFSET_AT = 8,
    SECTION_SIZE_AT = 16,
    PLAIN_SIZE_AT = 24,
    METADATA = 1,
    MEMORY = 2,

    BINDING_COUNT_AT = 16,
    MESH_COUNT_AT = 20,
    SLOT_COUNT_AT = 24,
    LISTS_AT = 28,
    MESH_SIZE = 32,
    OLD_HANDLE_AT = 24,
    SLOT_SIZE = 20,

    REGION_SIZE_AT = 8,
    HAS_CONTENTS_AT = 16,
    REGION_ENTRY_SIZE = 24
};

static wrp_bytes part_of(wrp_bytes whole, uint64_t at, uint64_t size) {
    if (at > whole.size || size > whole.size - at) wrong_answer("the saved file is not laid out as format 15 says");
    return (wrp_bytes){(const uint8_t *)whole.data + at, size};
}

static uint64_t number_at(wrp_bytes bytes, uint64_t at, size_t width) {
    uint64_t number = 0;
    memcpy(&number, part_of(bytes, at, width).data, width);
    return number;
}

static void set_number(wrp_bytes bytes, uint64_t at, size_t width, uint64_t number) {
    memcpy((void *)part_of(bytes, at, width).data, &number, width);
}

static void put_number(FILE *out, size_t width, uint64_t number) {
    fwrite(&number, width, 1, out);
}

static void put_bytes(FILE *out, wrp_bytes bytes) {
    fwrite(bytes.data, 1, bytes.size, out);
}

static wrp_bytes table_entry(wrp_bytes file, uint64_t type) {
    for (uint64_t i = 0; i < number_at(file, SECTION_COUNT_AT, 4); i++) {
        wrp_bytes entry = part_of(file, number_at(file, TABLE_OFFSET_AT, 8) + i * TABLE_ENTRY_SIZE, TABLE_ENTRY_SIZE);
        if (number_at(entry, 0, 4) == type) return entry;
    }
    wrong_answer("the saved file has no section of type %" PRIu64, type);
}

static wrp_bytes section_of(wrp_bytes file, wrp_bytes entry) {
    return part_of(file, number_at(entry, SECTION_OFFSET_AT, 8), number_at(entry, SECTION_SIZE_AT, 8));
}

/* The new section has been written from `start` to the end. */
static void point_entry(wrp_bytes entry, FILE *out, long start) {
    set_number(entry, SECTION_OFFSET_AT, 8, (uint64_t)start);
    set_number(entry, SECTION_SIZE_AT, 8, (uint64_t)(ftell(out) - start));
    set_number(entry, PLAIN_SIZE_AT, 8, (uint64_t)(ftell(out) - start));
}

static exposed_region expose(pool *memory, uint64_t id, uint64_t size) {
    return (exposed_region){id, size, pool_format(memory, "(all of region %" PRIu64 ")", id)};
}

static void list_regions(pool *memory, wrp_bytes section, uint64_t mesh_count, exposed_copy *copy) {
    uint64_t at = sizeof(uint32_t), unused_id = 1;
    for (uint64_t left = number_at(section, 0, 4); left; left--) {
        uint64_t id = number_at(section, at, 4), size = number_at(section, at + REGION_SIZE_AT, 8);
        *APPEND(memory, copy->regions) = expose(memory, id, size);
        at += REGION_ENTRY_SIZE + (number_at(section, at + HAS_CONTENTS_AT, 1) ? size : 0);
        if (id >= unused_id) unused_id = id + 1;
    }
    if (at != section.size) wrong_answer("the saved file's regions do not fill their section");
    copy->handles = expose(memory, unused_id, mesh_count * sizeof(uint64_t));
}

/* The meshes, and after them the handle slots, end the metadata. */
static wrp_bytes meshes_and_slots(wrp_bytes metadata) {
    uint64_t size =
        number_at(metadata, MESH_COUNT_AT, 4) * MESH_SIZE + number_at(metadata, SLOT_COUNT_AT, 4) * SLOT_SIZE;
    return part_of(metadata, metadata.size - size, size);
}

static void put_memory(FILE *out, wrp_bytes section, wrp_bytes meshes, const exposed_copy *copy) {
    put_number(out, 4, copy->regions.count + 1);
    put_bytes(out, part_of(section, 4, section.size - 4));
    put_number(out, 4, copy->handles.id);
    put_number(out, 4, 1); /* the size of an element */
    put_number(out, 8, copy->handles.size);
    put_number(out, 8, true); /* it has contents */
    for (uint64_t i = 0; i < copy->handles.size / sizeof(uint64_t); i++)
        put_number(out, 8, number_at(meshes, i * MESH_SIZE + OLD_HANDLE_AT, 8));
}

static void put_binding(FILE *out, const exposed_region *region) {
    put_number(out, 4, strlen(region->binding));
    fputs(region->binding, out);
    put_number(out, 4, region->id);
}

static void put_metadata(FILE *out, wrp_bytes section, const exposed_copy *copy) {
    wrp_bytes tail = meshes_and_slots(section);
    put_bytes(out, part_of(section, 0, BINDING_COUNT_AT));
    put_number(out, 4, number_at(section, BINDING_COUNT_AT, 4) + copy->regions.count + 1);
    put_number(out, 4, number_at(section, MESH_COUNT_AT, 4));
    put_number(out, 4, number_at(section, SLOT_COUNT_AT, 4) + 1);
    put_bytes(out, part_of(section, LISTS_AT, section.size - tail.size - LISTS_AT));
    EACH (region, copy->regions) put_binding(out, region);
    put_binding(out, &copy->handles);
    put_bytes(out, tail);
    put_number(out, 4, copy->handles.id);
    put_number(out, 8, 0);                /* the first handle */
    put_number(out, 8, sizeof(uint64_t)); /* and the step to the next */
}

exposed_copy write_exposed_copy(pool *memory, const char *folder) {
    exposed_copy copy = {.path = pool_format(memory, "%s/exposed.wrp", folder)};
    wrp_bytes file;
    FILE *out = fopen(copy.path, "wbe");
    if (!out || !read_file(memory, pool_format(memory, "%s/graph.wrp", folder), &file) ||
        symlink("graph_modules", pool_format(memory, "%s/exposed_modules", folder)) != 0)
        job_fail("cannot copy the saved file: %s", strerror(errno));
    wrp_bytes metadata_entry = table_entry(file, METADATA), memory_entry = table_entry(file, MEMORY);
    wrp_bytes metadata = section_of(file, metadata_entry), regions = section_of(file, memory_entry);
    list_regions(memory, regions, number_at(metadata, MESH_COUNT_AT, 4), &copy);

    /* The two longer sections go after all else, which stays where it is. */
    fseek(out, (long)file.size, SEEK_SET);
    put_memory(out, regions, meshes_and_slots(metadata), &copy);
    point_entry(memory_entry, out, (long)file.size);
    long start = ftell(out);
    put_metadata(out, metadata, &copy);
    point_entry(metadata_entry, out, start);
    fseek(out, 0, SEEK_SET);
    put_bytes(out, file);
    bool failed = ferror(out);
    if (fclose(out) != 0 || failed) job_fail("cannot write '%s': %s", copy.path, strerror(errno));
    return copy;
}
