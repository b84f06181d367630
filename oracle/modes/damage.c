/* The places below are the format's, and owe nothing to the engine's tables. Numbers are little-endian, like the host.
 */
#include "oracle/modes/damage.h"

#include "oracle/support/disk.h"
#include "oracle/support/isolate.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

typedef enum section_kind {
    METADATA,
    MEMORY,
    OPERATIONS,
    TYPES,
    CHECKSUMS
} section_kind;

enum {
    VERSION_AT = 4,
    FLAGS_AT = 8,
    SECTION_COUNT_AT = 12,
    DEVICE_AT = 24,
    TABLE_AT = 64,
    TABLE_ENTRY_SIZE = 32,
    SECTION_OFFSET_AT = 8,
    SECTION_SIZE_AT = 16,
    COUNT_SIZE = 4, /* the memory and the operations start with one */

    REGION_SIZE_AT = 8,
    HAS_CONTENTS_AT = 16,
    REGION_ENTRY_SIZE = 24,

    RECORD_SIZE_AT = 4,
    LAUNCH = 1,
    IF = 7,
    WHILE = 8,
    GRAPH = 133,
    BODIES_AT = 40,
    FORWARD_AT = 60,
    KEY_SIZE_AT = 64,
    MODULE_ID_SIZE_AT = 66,
    PARAM_COUNT_AT = 68,
    PATCH_COUNT_AT = 72,
    LAUNCH_TAIL_AT = 80,
    ARGUMENT_ENTRY_SIZE = 16,
    PATCH_KIND_AT = 16,
    PATCH_KINDS = 4, /* numbered from 1; only WRPX has the last */
    PATCH_SIZE = 24
};

enum {
    GROWTH = 64,
    EVEN_CUTS = 8
};

typedef struct specimen {
    pool *memory;
    wrp_device *device;
    uint8_t *bytes;
    size_t size;
    LIST(wrp_named_bytes) modules;
} specimen;

static uint64_t get(const specimen *file, size_t at, size_t size) {
    uint64_t value = 0;
    if (at > file->size || size > file->size - at) wrong_answer("the saved file has no byte %zu, and refers to it", at);
    memcpy(&value, file->bytes + at, size);
    return value;
}

static void set(const specimen *file, size_t at, size_t size, uint64_t value) {
    memcpy(file->bytes + at, &value, size);
}

static size_t table_entry(section_kind kind) {
    return TABLE_AT + (size_t)kind * TABLE_ENTRY_SIZE;
}

static size_t section_start(const specimen *file, section_kind kind) {
    return get(file, table_entry(kind) + SECTION_OFFSET_AT, 8);
}

static size_t section_size(const specimen *file, section_kind kind) {
    return get(file, table_entry(kind) + SECTION_SIZE_AT, 8);
}

static wrp_file_desc description(const specimen *file) {
    return WRP_SIZED(wrp_file_desc, .bytes = {file->bytes, file->size}, .modules = file->modules.items,
                     .module_count = file->modules.count);
}

/* Without this, a refusal could be for some reason other than the damage. */
static void expect_valid(const specimen *file, const char *what) {
    wrp_file_desc desc = description(file);
    wrp_file *opened;
    wrp_error err;
    job_require(wrp_file_open(&desc, &opened, &err), what, &err);
    wrp_file_release(opened);
}

static void expect_refused(const specimen *file, const char *damage) {
    wrp_file_desc desc = description(file);
    wrp_graph *graph;
    wrp_error err;
    wrp_status status = wrp_graph_load_from(file->device, &desc, &graph, &err);
    if (status == WRP_OK || graph) wrong_answer("a damaged file was loaded: %s", damage);
    if (status != WRP_MALFORMED && status != WRP_UNSUPPORTED)
        wrong_answer("a damaged file (%s) must be malformed or unsupported, and it gave '%s': %s", damage,
                     wrp_status_name(status), err.message);
}

static void try_value(const specimen *file, const char *field, size_t at, size_t size, uint64_t value) {
    uint64_t right = get(file, at, size);
    set(file, at, size, value);
    expect_refused(
        file, pool_format(file->memory, "%s, at byte %zu, is %" PRIu64 " and was %" PRIu64, field, at, value, right));
    set(file, at, size, right);
}

static void try_step(const specimen *file, const char *field, size_t at, size_t size, int step) {
    try_value(file, field, at, size, get(file, at, size) + (uint64_t)step);
}

static void flip_bit(const specimen *file, uint8_t *bytes, size_t at, const char *part) {
    uint8_t bit = (uint8_t)(1U << file->size % 8);
    bytes[at] ^= bit;
    expect_refused(file, pool_format(file->memory, "bit %zu of byte %zu of %s is flipped", file->size % 8, at, part));
    bytes[at] ^= bit;
}

/* A section's last byte is often one that nothing but its checksum can vouch for. */
static void flip_bits(const specimen *file) {
    try_value(file, "the flags", FLAGS_AT, 4, 0);
    try_value(file, "the count of sections", SECTION_COUNT_AT, 4, TYPES);
    flip_bit(file, file->bytes, TABLE_AT - 1, "the file");
    flip_bit(file, file->bytes, section_start(file, METADATA) - 1, "the file");
    for (section_kind kind = METADATA; kind <= CHECKSUMS; kind++)
        flip_bit(file, file->bytes, section_start(file, kind) + section_size(file, kind) - 1, "the file");
    EACH (module, file->modules)
        flip_bit(file, (uint8_t *)module->contents.data, module->contents.size / 2, module->name);
}

/* As Warp would have written it, so that the checks behind the checksums must do the refusing. */
static void unseal(specimen *file) {
    file->size = section_start(file, TYPES);
    set(file, FLAGS_AT, 4, 0);
    set(file, SECTION_COUNT_AT, 4, TYPES);
    expect_valid(file, "opening the saved file without its checksums");
}

static bool is_extended(const specimen *file) {
    return get(file, 3, 1) == 'X';
}

static void damage_header(const specimen *file) {
    bool extended = is_extended(file);
    const uint64_t versions[] = {extended ? 0 : 12, extended ? 3 : 21};
    size_t again_at = section_start(file, METADATA);
    uint64_t again = get(file, again_at, 4);
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        set(file, again_at, 4, versions[i]);
        try_value(file, "the version", VERSION_AT, 4, versions[i]);
    }
    set(file, again_at, 4, again);
    try_value(file, "the magic's last letter", 3, 1, '2');
    try_value(file, "the device", DEVICE_AT, 1, 2);
}

static void try_cut(const specimen *file, size_t size) {
    specimen cut = *file;
    cut.size = size;
    expect_refused(&cut, pool_format(file->memory, "it ends after %zu of its %zu bytes", size, file->size));
}

/* Both the file and each section within it. The bytes behind a cut stay as they are, so a loader that reads on
 * succeeds. */
static void cut_short(const specimen *file) {
    for (size_t i = 0; i < EVEN_CUTS; i++) try_cut(file, file->size * i / EVEN_CUTS);
    try_cut(file, TABLE_AT - 1);
    try_cut(file, file->size - 1);
    for (section_kind kind = METADATA; kind <= OPERATIONS; kind++) {
        try_cut(file, section_start(file, kind));
        try_step(file, "a section's size", table_entry(kind) + SECTION_SIZE_AT, 8, -1);
    }
}

/* Sections may lie anywhere, so a copy of the memory section goes to the end, where it can grow. */
static void repeat_region(const specimen *file, size_t entry_at) {
    size_t size = section_size(file, MEMORY), region_size = get(file, entry_at + REGION_SIZE_AT, 8);
    bool has_contents = get(file, entry_at + HAS_CONTENTS_AT, 1);
    size_t again_at = file->size + size, added = REGION_ENTRY_SIZE + (has_contents ? region_size + GROWTH : 0);
    specimen copy = *file;
    copy.size = again_at + added;
    copy.bytes = memcpy(pool_take(file->memory, copy.size, 1), file->bytes, file->size);
    memcpy(copy.bytes + file->size, file->bytes + section_start(file, MEMORY), size);
    memcpy(copy.bytes + again_at, file->bytes + entry_at, REGION_ENTRY_SIZE);
    set(&copy, table_entry(MEMORY) + SECTION_OFFSET_AT, 8, file->size);
    set(&copy, table_entry(MEMORY) + SECTION_SIZE_AT, 8, size + added);
    set(&copy, file->size, COUNT_SIZE, get(&copy, file->size, COUNT_SIZE) + 1);
    set(&copy, again_at + REGION_SIZE_AT, 8, region_size + GROWTH);

    set(&copy, again_at, 4, INT32_MAX);
    expect_valid(&copy, "opening the saved file with one more region");
    set(&copy, again_at, 4, get(file, entry_at, 4));
    expect_refused(&copy, pool_format(file->memory, "region %" PRIu64 " is listed again, %d bytes larger",
                                      get(file, entry_at, 4), GROWTH));
}

/* It takes the first region with contents, since a loader that misread one without would lose its place and refuse. */
static void damage_regions(const specimen *file) {
    size_t start = section_start(file, MEMORY), entry = start + COUNT_SIZE, count = get(file, start, COUNT_SIZE);
    try_step(file, "the count of regions", start, COUNT_SIZE, 1);
    if (!count) return;
    while (--count && !get(file, entry + HAS_CONTENTS_AT, 1)) entry += REGION_ENTRY_SIZE;
    try_value(file, "a region's has_contents", entry + HAS_CONTENTS_AT, 1, 2);
    repeat_region(file, entry);
}

/* Notes where the launch's last relocation of each kind has that kind. */
static void find_patches(const specimen *file, size_t launch, size_t kind_at[PATCH_KINDS]) {
    size_t arguments = get(file, launch + PARAM_COUNT_AT, 2) * (get(file, launch + FORWARD_AT, 1) ? 1 : 2);
    size_t names_size = get(file, launch + KEY_SIZE_AT, 2) + get(file, launch + MODULE_ID_SIZE_AT, 2);
    size_t at = launch + LAUNCH_TAIL_AT + names_size + arguments * ARGUMENT_ENTRY_SIZE + PATCH_KIND_AT;
    for (size_t left = get(file, launch + PATCH_COUNT_AT, 4); left; left--, at += PATCH_SIZE)
        kind_at[get(file, at, 1) % PATCH_KINDS] = at;
}

/* It takes the last record and the last relocations, which a loader meets after all that is valid. A loader may read an
 * unknown relocation as any known kind, so one of each is tried. */
static void damage_operations(const specimen *file) {
    const uint64_t opcodes[] = {0, 3 /* reserved */, is_extended(file) ? 127 : 17 /* not in this format */,
                                21 /* unknown */};
    size_t start = section_start(file, OPERATIONS), record = 0, kind_at[PATCH_KINDS] = {0};
    try_step(file, "the count of records", start, COUNT_SIZE, 1);
    for (size_t at = start + COUNT_SIZE, step; at < start + section_size(file, OPERATIONS); at += step) {
        uint64_t opcode = get(file, at, 4);
        record = at;
        if (opcode == LAUNCH) find_patches(file, at, kind_at);
        step = opcode == IF || opcode == WHILE || opcode == GRAPH ? BODIES_AT : get(file, at + RECORD_SIZE_AT, 4);
        if (!step) wrong_answer("the saved file's record at byte %zu has no size", at);
    }
    if (!record) return;
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) try_value(file, "an opcode", record, 4, opcodes[i]);
    try_step(file, "a record's size", record + RECORD_SIZE_AT, 4, -1);
    try_step(file, "a record's size", record + RECORD_SIZE_AT, 4, 1);
    for (const size_t *at = kind_at; at < kind_at + PATCH_KINDS; at++) {
        if (!*at) continue;
        try_value(file, "a relocation's kind", *at, 1, 0);
        try_value(file, "a relocation's kind", *at, 1, PATCH_KINDS + is_extended(file));
    }
}

static wrp_bytes must_read(pool *memory, const char *path) {
    wrp_bytes contents;
    if (!read_file(memory, path, &contents)) job_fail("cannot read '%s': %s", path, strerror(errno));
    return contents;
}

static void read_modules(specimen *file, const char *folder) {
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = pool_format(file->memory, "%s", entry->d_name);
        if (*name == '.') continue;
        wrp_bytes code = must_read(file->memory, pool_format(file->memory, "%s/%s", folder, name));
        *APPEND(file->memory, file->modules) = (wrp_named_bytes){name, code};
    }
    if (listing) closedir(listing);
}

void expect_damage_refused(wrp_device *device, const char *path) {
    pool memory = {0};
    wrp_bytes saved = must_read(&memory, path);
    specimen file = {&memory, device, (uint8_t *)saved.data, saved.size, {0}};
    read_modules(&file, pool_format(&memory, "%.*s_modules", (int)(strlen(path) - strlen(".wrp")), path));
    expect_valid(&file, "opening the saved file");
    flip_bits(&file);
    try_cut(&file, file.size - 1);
    unseal(&file);
    damage_header(&file);
    cut_short(&file);
    damage_regions(&file);
    damage_operations(&file);
    pool_free(&memory);
}
