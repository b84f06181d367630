#include "fuzz/mutator/create.h"

#include "engine/base/checked.h"
#include "engine/base/sha256.h"
#include "engine/ops/ops.h"
#include "fuzz/mutator/values.h"
#include "wrp_kernel.h"

#include <stdio.h>

enum {
    CUDA_ARCH = 90,
    /* Warp's handles are addresses, and ours count from 1. */
    LIKELY_ADDRESS = 1 << 30
};

blob any_name(void) {
    static const char *const names[] = {"",         "a",
                                        "b",        "m.o",
                                        "m.so",     "m.ptx",
                                        "m.cubin",  "../m.o",
                                        "..",       "a\\b",
                                        "a b",      "\x1b[",
                                        "\xc2\x9b", "\xff",
                                        "%s%n",     "\xc3\xa9",
                                        "\xe2\x82", "\xf0\x9f\x98\x80",
                                        "a\nb",     "a_cpu_forward"};
    return blob_of_text(ONE_OF(names));
}

static blob numbered_name(const char *front, size_t number, const char *back) {
    char name[64];
    snprintf(name, sizeof name, "%s%zu%s", front, number, back);
    return blob_of_text(name);
}

static blob copy_of(blob original) {
    return blob_of(original.data, original.size);
}

static part *plausible_part(const part *file, part_kind kind, uint32_t opcode) {
    part *item = part_create(kind, opcode);
    fields all = fields_of(item);
    for (size_t i = 0; i < all.count; i++)
        part_set(item, all.items[i].at, all.items[i].size, plausible_value(file, all.items[i]));
    return item;
}

static part *existing_or_new(part *file, part_kind kind) {
    part *item = any_of(file->lists[kind]);
    return item ? item : parts_append(&file->lists[kind], create_part(file, kind));
}

static part *create_region(const part *file, size_t size) {
    part *region = part_create(REGION, 0);
    part_set(region, 0, 4, unused_region_id(file));
    part_set(region, REGION_SIZE_AT, 8, size);
    part_set(region, REGION_HAS_CONTENTS_AT, 1, 1);
    blob_resize(&region->blobs[CONTENTS], size);
    return region;
}

/* Of 32-bit numbers below `limit`, as integers or as floats. */
static uint64_t add_array(part *file, size_t count, size_t limit, bool floats) {
    part *region = parts_append(&file->lists[REGION], create_region(file, 4 * count));
    for (size_t i = 0; i < count; i++) {
        union {
            uint32_t bits;
            float value;
        } number = {(uint32_t)below(limit)};
        if (floats) number.value = (float)number.bits;
        set_number(region->blobs[CONTENTS].data, 4 * i, 4, number.bits);
    }
    return part_number(region, 0, 4);
}

static part *create_mesh(part *file) {
    part *mesh = plausible_part(file, MESH, 0);
    size_t vertex_count = part_number(mesh, 0, 4), triangle_count = part_number(mesh, MESH_TRIANGLES_AT, 4);
    part_set(mesh, MESH_ARRAYS_AT, 4, add_array(file, 3 * vertex_count, 4, true));
    part_set(mesh, MESH_ARRAYS_AT + 4, 4, add_array(file, 3 * triangle_count, vertex_count, false));
    part_set(mesh, MESH_ARRAYS_AT + 8, 4, one_in(2) ? 0 : part_number(mesh, MESH_ARRAYS_AT, 4));
    part_set(mesh, MESH_HANDLE_AT, 8, (one_in(2) ? LIKELY_ADDRESS : 1) + file->lists[MESH].count);
    return mesh;
}

static uint64_t any_handle(part *file) {
    return part_number(existing_or_new(file, MESH), MESH_HANDLE_AT, 8);
}

static part *create_slot(part *file) {
    uint64_t handle = any_handle(file);
    part *region = parts_append(&file->lists[REGION], create_region(file, 3 * sizeof handle));
    set_number(region->blobs[CONTENTS].data, below(3) * sizeof handle, sizeof handle, handle);
    part *slot = part_create(SLOT, 0);
    part_set(slot, 0, 4, part_number(region, 0, 4));
    size_t step = below(3);
    part_set(slot, 12, 8, step * sizeof handle);
    part_set(slot, SLOT_COUNT_AT, 8, step ? 1 + below(2 / step + 1) : 1);
    return slot;
}

static part *create_binding(part *file) {
    const part *region = existing_or_new(file, REGION);
    part *binding = part_create(BINDING, 0);
    binding->blobs[BINDING_NAME] = numbered_name("b", below(4), "");
    part_set(binding, 0, 4, part_number(region, 0, 4));
    part_set(binding, BINDING_TYPE_AT, 1, WRP_U8);
    part_set(binding, BINDING_TYPE_AT + 1, 1, 1);
    part_set(binding, BINDING_TYPE_AT + 4, 4, 1);
    part_set(binding, BINDING_TYPE_AT + 8, 8, region_size(region));
    return binding;
}

static blob module_file_name(const part *file, size_t number) {
    if (!part_number(file, HEADER_DEVICE_AT, 1)) return numbered_name("m", number, one_in(2) ? ".ptx" : ".cubin");
    return numbered_name("m", number, is_extended(file) && one_in(2) ? ".so" : ".o");
}

/* Half get a source, and room for the digest that sealing fills in. */
static void name_files(const part *file, part *module, size_t number) {
    module->blobs[MODULE_FILE] = module_file_name(file, number);
    if (layout_of_tree(file) < FIRST_WITH_RECIPES || one_in(2)) return;
    module->blobs[MODULE_CODE_SHA] = blob_of_text(wrp_sha256_hex((wrp_bytes){0}).digits);
    module->blobs[MODULE_SOURCE] = numbered_name("m", number, ".cu");
    module->blobs[MODULE_SOURCE_SHA] = numbered_name("s", number, "");
}

static part *create_module(const part *file) {
    part *module = part_create(MODULE, 0);
    module->blobs[MODULE_ID] = numbered_name("", file->lists[MODULE].count, "");
    module->blobs[MODULE_NAME] = blob_of_text("m");
    name_files(file, module, file->lists[MODULE].count);
    return module;
}

static part *create_kernel(part *file) {
    part *kernel = part_create(KERNEL, 0);
    size_t number = file->lists[KERNEL].count;
    kernel->blobs[KERNEL_KEY] = numbered_name("k", number, "");
    kernel->blobs[KERNEL_MODULE] = copy_of(existing_or_new(file, MODULE)->blobs[MODULE_ID]);
    kernel->blobs[KERNEL_FORWARD] = numbered_name("k", number, "_cpu_forward");
    kernel->blobs[KERNEL_BACKWARD] = numbered_name("k", number, "_back");
    return kernel;
}

static part *create_relocation(part *file, size_t at, wrp_patch_kind kind) {
    part *relocation = part_create(RELOCATION, 0);
    uint64_t region = kind == WRP_PATCH_ADDRESS ? part_number(existing_or_new(file, REGION), 0, 4) : UINT32_MAX;
    part_set(relocation, 0, 4, at);
    part_set(relocation, RELOCATION_REGION_AT, 4, region);
    part_set(relocation, RELOCATION_OPERAND_AT, 8, kind == WRP_PATCH_HANDLE ? any_handle(file) : 0);
    part_set(relocation, RELOCATION_KIND_AT, 1, kind);
    return relocation;
}

static void add_pointer(part *file, part *argument, size_t at) {
    parts_append(&argument->lists[0],
                 create_relocation(file, at, at && one_in(2) ? WRP_PATCH_NULL : WRP_PATCH_ADDRESS));
}

/* A number, a handle, an array or an indexed array. */
static part *create_argument(part *file) {
    static const size_t sizes[] = {4, sizeof(wrp_handle), sizeof(wrp_array), sizeof(wrp_indexed_array)};
    static const wrp_indexed_array one_element = {.array = {.shape = {1}, .strides = {4}, .rank = 1}, .shape = {1}};
    size_t size = ONE_OF(sizes);
    part *argument = part_create(ARGUMENT, 0);
    part_set(argument, ARGUMENT_ALIGNMENT_AT, 4, WRP_MIN(size, sizeof(void *)));
    argument->blobs[CONTENTS] = blob_of(&one_element, size);
    if (size == sizeof(wrp_handle)) parts_append(&argument->lists[0], create_relocation(file, 0, WRP_PATCH_HANDLE));
    for (size_t i = 0; size >= sizeof(wrp_array) && i < 2; i++) add_pointer(file, argument, i * sizeof(void *));
    for (size_t i = 0; size == sizeof(wrp_indexed_array) && i < WRP_MAX_RANK; i++)
        add_pointer(file, argument, sizeof(wrp_array) + i * sizeof(void *));
    return argument;
}

static void name_any_kernel(part *file, part *launch) {
    const part *kernel = existing_or_new(file, KERNEL);
    launch->blobs[LAUNCH_KEY] = copy_of(kernel->blobs[KERNEL_KEY]);
    launch->blobs[LAUNCH_MODULE] = copy_of(kernel->blobs[KERNEL_MODULE]);
}

static void set_axis_field(part *record, const char *stem, size_t axis, uint64_t value) {
    char name[32];
    snprintf(name, sizeof name, "%s[%zu]", stem, axis);
    set_record_field(record, name, value);
}

/* So many fields of these two must agree that chance would never make a valid record. */
static void shape_array_fill(part *file, part *record) {
    size_t rank = 1 + below(WRP_MAX_RANK);
    set_record_field(record, "dst", add_array(file, 26, 2, false));
    set_record_field(record, "rank", rank);
    set_record_field(record, "flags", 0);
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        bool is_used = axis < rank, has_list = is_used && one_in(2);
        size_t extent = is_used ? 1 + below(3) : 0, count = has_list ? 1 + below(4) : extent;
        set_axis_field(record, "shape", axis, extent);
        set_axis_field(record, "strides", axis, is_used ? below(13) : 0);
        set_axis_field(record, "counts", axis, count);
        set_axis_field(record, "indices", axis, has_list ? add_array(file, count, extent, false) : UINT32_MAX);
    }
}

static void shape_bsr_compress(part *file, part *record) {
    static const char *const flags[] = {"drops_zeros", "packs", "moves_blocks"};
    size_t sum_type = below(2);
    for (size_t i = 0; i < WRP_COUNT_OF(flags); i++) set_record_field(record, flags[i], below(2));
    set_record_field(record, "sum_type", sum_type);
    set_record_field(record, "scalar_size", sum_type == WRP_SUM_OF_F32 ? sizeof(float) : sizeof(double));
    set_record_field(record, "block_scalars", 1 + below(3));
    set_record_field(record, "row_count", 1);
    set_record_field(record, "capacity", 6);
    uint64_t starts = add_array(file, 2, 2, false);
    set_number(find_region(file, starts)->blobs[CONTENTS].data, 4, 4, 6);
    set_record_field(record, "row_starts", starts);
    set_record_field(record, "row_lengths", add_array(file, 1, 6, false));
    set_record_field(record, "cols", add_array(file, 6, 4, false));
    set_record_field(record, "blocks", add_array(file, 36, 2, true));
}

part *create_record(part *file, uint32_t opcode) {
    existing_or_new(file, REGION);
    part *record = plausible_part(file, RECORD, opcode);
    if (opcode == WRP_OP_LAUNCH) {
        name_any_kernel(file, record);
        part_set(record, LAUNCH_RANK_AT, 4, 1 + below(WRP_MAX_RANK));
        part_set(record, LAUNCH_FORWARD_AT, 1, !one_in(4));
        part *argument = parts_append(&record->lists[0], create_argument(file));
        if (!part_number(record, LAUNCH_FORWARD_AT, 1)) parts_append(&record->lists[0], part_copy(argument));
    }
    if (opcode == WRP_OP_ARRAY_FILL) shape_array_fill(file, record);
    if (opcode == WRP_OP_BSR_COMPRESS) shape_bsr_compress(file, record);
    /* Format 15 has neither. */
    if (opcode == WRP_OP_ARRAY_FILL || opcode == WRP_OP_BSR_COMPRESS) memcpy(file->fixed.data, "WRPX\1\0\0", 8);
    settle_record(record);
    return record;
}

part *create_part(part *file, part_kind kind) {
#define OPCODE(code, NAME, name) code,
    static const uint32_t opcodes[] = {WRP_ALL_OPS(OPCODE)};
#undef OPCODE
    static const size_t region_sizes[] = {0, 1, 4, 8, 16, 24, 48, 64};
    switch (kind) {
    case MODULE: return create_module(file);
    case KERNEL: return create_kernel(file);
    case BINDING: return create_binding(file);
    case MESH: return create_mesh(file);
    case SLOT: return one_in(2) ? create_slot(file) : plausible_part(file, SLOT, 0);
    case REGION: return create_region(file, ONE_OF(region_sizes));
    case RECORD: return create_record(file, one_in(64) ? (uint32_t)below(64) : ONE_OF(opcodes));
    case ARGUMENT: return create_argument(file);
    case RELOCATION: return create_relocation(file, 8 * below(16), (wrp_patch_kind)(WRP_PATCH_ADDRESS + below(3)));
    case PRIVATE_SECTION:
    case WHOLE_FILE: break;
    }
    return plausible_part(file, kind, 0);
}

part *import_part(part *file, const part *donor, const part *item) {
    part *copy = part_copy(item);
    parts inside = parts_within(copy), originals = {0}, copies = {0};
    for (size_t i = 0; i < inside.count; i++) {
        part *each = inside.items[i];
        if (opcode_of(each) == WRP_OP_LAUNCH) name_any_kernel(file, each);
        fields all = fields_of(each);
        for (const field *which = all.items; which < all.items + all.count; which++) {
            part *region = which->role == REGION_ID ? find_region(donor, part_number(each, which->at, 4)) : NULL;
            if (!region) continue;
            size_t index = 0;
            while (index < originals.count && originals.items[index] != region) index++;
            if (index == originals.count) {
                parts_append(&originals, region);
                part *added = parts_append(&copies, part_copy(region));
                part_set(added, 0, 4, unused_region_id(file));
                parts_append(&file->lists[REGION], added);
            }
            part_set(each, which->at, 4, part_number(copies.items[index], 0, 4));
        }
    }
    return copy;
}

static void rename_modules(part *file) {
    for (size_t i = 0; i < file->lists[MODULE].count; i++) name_files(file, file->lists[MODULE].items[i], i);
}

void switch_device(part *file) {
    bool was_cpu = part_number(file, HEADER_DEVICE_AT, 1);
    part_set(file, HEADER_DEVICE_AT, 1, !was_cpu);
    part_set(file, HEADER_ARCH_AT, 4, was_cpu ? CUDA_ARCH : 0);
    rename_modules(file);
}

void move_to_format(part *file, size_t index) {
    static const uint8_t versions[] = {3, 10, 13, 14, 15, 16, 18, 20, 1};
    uint8_t version = versions[index % WRP_COUNT_OF(versions)];
    memcpy(file->fixed.data, version == 1 ? "WRPX" : "WRP1", HEADER_VERSION_AT);
    part_set(file, HEADER_VERSION_AT, 4, version);
    if (!file->blobs[FILE_PRODUCER].size) file->blobs[FILE_PRODUCER] = blob_of_text("1.2.3");
    rename_modules(file);
}
