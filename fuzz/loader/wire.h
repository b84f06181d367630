/* The frame of a .wrp file, as the harness and the mutator know it. It shares no code with the engine's reader. */
#ifndef FUZZ_LOADER_WIRE_H
#define FUZZ_LOADER_WIRE_H

#include "wrp.h"

#include <string.h>

enum {
    HEADER_SIZE = 64,
    HEADER_VERSION_AT = 4,
    HEADER_FLAGS_AT = 8,
    HEADER_SECTION_COUNT_AT = 12,
    HEADER_TABLE_AT = 16,
    HEADER_DEVICE_AT = 24,
    HEADER_ARCH_AT = 28,
    HEADER_RESERVED_AT = 32,
    FLAG_CHECKSUMS = 1,

    TABLE_ENTRY_SIZE = 32,
    TABLE_OFFSET_AT = 8,
    TABLE_SIZE_AT = 16,

    SECTION_METADATA = 1,
    SECTION_MEMORY = 2,
    SECTION_OPERATIONS = 3,
    SECTION_TYPES = 0x50595477,
    SECTION_CHECKSUMS = 0x4d555377
};

/* Little-endian, as every host of the engine is. */
static inline uint64_t number_at(const void *bytes, size_t at, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value |= (uint64_t)((const uint8_t *)bytes)[at + i] << 8 * i;
    return value;
}

static inline void set_number(void *bytes, size_t at, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) ((uint8_t *)bytes)[at + i] = (uint8_t)(value >> 8 * i);
}

/* Bytes not yet read. Taking more than there is gives nothing, and leaves it spent. */
typedef struct cursor {
    const uint8_t *data;
    size_t size;
    bool spent;
} cursor;

static inline cursor take(cursor *from, uint64_t size) {
    if (from->spent || size > from->size) return *from = (cursor){from->data, 0, true};
    cursor taken = {from->data, size, false};
    *from = (cursor){from->data + size, from->size - size, false};
    return taken;
}

static inline uint64_t take_number(cursor *from, size_t size) {
    cursor taken = take(from, size);
    return taken.spent ? 0 : number_at(taken.data, 0, size);
}

static inline cursor take_text(cursor *from) {
    return take(from, take_number(from, 4));
}

static inline cursor slice(cursor whole, uint64_t offset, uint64_t size) {
    take(&whole, offset);
    return take(&whole, size);
}

/* Each is spent if the file does not hold all of it. */
static inline cursor section_table(cursor file) {
    if (file.size < HEADER_SIZE) return take(&file, HEADER_SIZE);
    return slice(file, number_at(file.data, HEADER_TABLE_AT, 8),
                 number_at(file.data, HEADER_SECTION_COUNT_AT, 4) * TABLE_ENTRY_SIZE);
}

static inline cursor section_of_entry(cursor file, const uint8_t *entry) {
    return slice(file, number_at(entry, TABLE_OFFSET_AT, 8), number_at(entry, TABLE_SIZE_AT, 8));
}

static inline cursor find_section(cursor file, uint32_t type) {
    cursor table = section_table(file);
    for (size_t at = 0; at < table.size; at += TABLE_ENTRY_SIZE)
        if (number_at(table.data, at, 4) == type) return section_of_entry(file, table.data + at);
    return (cursor){file.data, 0, true};
}

/* The versions of Warp's at which a layout changes. WRPX is laid out as the usual one. */
enum {
    FIRST_WITH_POOL = 10,
    FIRST_WITH_FULL_LAUNCH = 13,
    USUAL_VERSION = 15,
    FIRST_WITH_RECIPES = 18 /* and the producer's name, and a count in each handle slot */
};

static inline uint64_t layout_of(cursor file) {
    if (file.size < HEADER_SIZE || memcmp(file.data, "WRPX", 4) == 0) return USUAL_VERSION;
    return number_at(file.data, HEADER_VERSION_AT, 4);
}

/* From this version of WRPX on, more lists follow Warp's in the metadata. */
enum {
    FIRST_WITH_ADDITIONS = 2
};

static inline bool has_additions(cursor file) {
    return file.size >= HEADER_SIZE && memcmp(file.data, "WRPX", 4) == 0 &&
           number_at(file.data, HEADER_VERSION_AT, 4) >= FIRST_WITH_ADDITIONS;
}

enum {
    METADATA_LISTS = 5,
    MESH_ENTRY_SIZE = 32,
    UNCOUNTED_SLOT_SIZE = 20,
    RECIPE_OPTIONS_SIZE = 18
};

typedef struct metadata_front {
    cursor producer;
    uint64_t counts[METADATA_LISTS];
} metadata_front;

static inline metadata_front take_metadata_front(cursor *from, uint64_t layout) {
    metadata_front front = {0};
    take(from, sizeof(uint32_t));
    if (layout >= FIRST_WITH_RECIPES) front.producer = take_text(from);
    take(from, sizeof(uint32_t));
    for (size_t list = 0; list < METADATA_LISTS; list++) front.counts[list] = take_number(from, 4);
    return front;
}

/* The texts of a module's entry. The last three are its recipe's. */
enum {
    MODULE_ID,
    MODULE_NAME,
    MODULE_FILE,
    MODULE_CODE_SHA,
    MODULE_SOURCE,
    MODULE_SOURCE_SHA,
    MODULE_TEXTS
};

typedef struct module_entry {
    cursor texts[MODULE_TEXTS], arch, options;
} module_entry;

static inline module_entry take_module(cursor *from, uint64_t layout) {
    module_entry module = {0};
    for (size_t i = 0; i < MODULE_CODE_SHA; i++) module.texts[i] = take_text(from);
    module.arch = take(from, sizeof(uint32_t));
    if (layout < FIRST_WITH_RECIPES) return module;
    for (size_t i = MODULE_CODE_SHA; i < MODULE_TEXTS; i++) module.texts[i] = take_text(from);
    module.options = take(from, RECIPE_OPTIONS_SIZE);
    return module;
}

#endif
