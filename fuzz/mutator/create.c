#include "fuzz/mutator/create.h"

#include "engine/base/checked.h"
#include "engine/ops/ops.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/objects.h"
#include "fuzz/mutator/records.h"
#include "fuzz/mutator/values.h"
#include "wrp_kernel.h"

#include <stdio.h>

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

blob numbered_name(const char *front, size_t number, const char *back) {
    char name[64];
    snprintf(name, sizeof name, "%s%zu%s", front, number, back);
    return blob_of_text(name);
}

part *plausible_part(const part *file, part_kind kind, uint32_t opcode) {
    part *item = part_create(kind, opcode);
    fields all = fields_of(item);
    for (size_t i = 0; i < all.count; i++)
        part_set(item, all.items[i].at, all.items[i].size, plausible_value(file, all.items[i]));
    return item;
}

part *existing_or_new(part *file, part_kind kind) {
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

void put_numbers(uint8_t *bytes, size_t count, size_t limit, bool floats) {
    for (size_t i = 0; i < count; i++) {
        union {
            uint32_t bits;
            float value;
        } number = {(uint32_t)below(limit)};
        if (floats) number.value = (float)number.bits;
        set_number(bytes, 4 * i, 4, number.bits);
    }
}

uint64_t add_array(part *file, size_t count, size_t limit, bool floats) {
    part *region = parts_append(&file->lists[REGION], create_region(file, 4 * count));
    put_numbers(region->blobs[CONTENTS].data, count, limit, floats);
    return part_number(region, 0, 4);
}

static part *create_slot(part *file) {
    uint64_t handle = any_handle(file);
    part *region = parts_append(&file->lists[REGION], create_region(file, 3 * sizeof handle));
    set_number(region->blobs[CONTENTS].data, below(3) * sizeof handle, sizeof handle, handle);
    part *slot = part_create(SLOT, 0);
    part_set(slot, 0, 4, part_number(region, 0, 4));
    size_t step = below(3);
    part_set(slot, SLOT_STEP_AT, 8, step * sizeof handle);
    part_set(slot, SLOT_COUNT_AT, 8, step ? 1 + below(2 / step + 1) : 1);
    return slot;
}

/* Pointers, or arrays of one element, that lead into other regions or their own. */
static part *create_pointer_slot(part *file) {
    bool holds_arrays = one_in(2);
    size_t count = 1 + below(3), step = holds_arrays ? sizeof(wrp_array) : sizeof(uint64_t) << below(2);
    existing_or_new(file, REGION);
    part *region = parts_append(&file->lists[REGION], create_region(file, count * step));
    for (uint8_t *at = region->blobs[CONTENTS].data, *end = at + count * step; at < end; at += step) {
        if (holds_arrays) memcpy(at, &(wrp_array){.shape = {1}, .strides = {4}, .rank = 1}, sizeof(wrp_array));
        set_number(at, 0, 8, one_in(4) ? 0 : pointer_to(file, any_of(file->lists[REGION])));
    }
    part *slot = part_create(POINTER_SLOT, 0);
    part_set(slot, 0, 4, part_number(region, 0, 4));
    part_set(slot, POINTER_KIND_AT, 4, WRP_STORED_POINTER);
    part_set(slot, POINTER_STEP_AT, 8, step);
    part_set(slot, POINTER_COUNT_AT, 8, count);
    if (!holds_arrays) return slot;
    part_set(parts_append(&file->lists[POINTER_SLOT], part_copy(slot)), POINTER_FIRST_AT, 8, offsetof(wrp_array, grad));
    part_set(slot, POINTER_KIND_AT, 4, WRP_STORED_ARRAY);
    return slot;
}

/* Its strides may be 0 or negative. It gets a region of its own unless one of the file's is large enough. */
static part *create_view_binding(part *file) {
    static const struct {
        wrp_type type;
        int64_t size;
    } scalars[] = {{WRP_U8, 1}, {WRP_I32, 4}, {WRP_U64, 8}};
    size_t scalar = below(WRP_COUNT_OF(scalars)), rank = 1 + below(1 + below(WRP_MAX_RANK));
    int64_t reaches[2] = {0, scalars[scalar].size};
    part *view = part_create(VIEW_BINDING, 0);
    view->blobs[BINDING_NAME] = numbered_name("w", file->lists[VIEW_BINDING].count, "");
    part_set(view, VIEW_TYPE_AT, 1, scalars[scalar].type);
    part_set(view, VIEW_TYPE_AT + 1, 1, rank);
    part_set(view, VIEW_TYPE_AT + 4, 4, 1);
    for (size_t axis = 0; axis < rank; axis++) {
        int64_t last = (int64_t)below(3), stride = scalars[scalar].size * ((int64_t)below(6) - 2);
        part_set(view, VIEW_SHAPE_AT + 8 * axis, 8, (uint64_t)last + 1);
        part_set(view, VIEW_STRIDES_AT + 8 * axis, 8, (uint64_t)stride);
        reaches[stride > 0] += last * stride;
    }
    const part *region = any_of(file->lists[REGION]);
    size_t size = (size_t)(reaches[1] - reaches[0]);
    bool fits = region && region_size(region) >= size;
    part_set(view, 0, 4, fits ? part_number(region, 0, 4) : add_array(file, (size + 3) / 4, UINT16_MAX, false));
    part_set(view, VIEW_OFFSET_AT, 8, (uint64_t)-reaches[0]);
    return view;
}

static part *create_value(const part *file) {
    static const size_t sizes[] = {1, 4, 4, 8, 12};
    size_t size = ONE_OF(sizes);
    part *value = part_create(NAMED_VALUE, 0);
    value->blobs[BINDING_NAME] = numbered_name("v", file->lists[NAMED_VALUE].count, "");
    blob_resize(&value->blobs[VALUE_BYTES], size);
    value->blobs[VALUE_BYTES].data[0] = (uint8_t)below(UINT8_MAX);
    part_set(value, 0, 1, size == 4 ? WRP_I32 : size == 8 ? WRP_F64 : WRP_U8);
    return value;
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
    kernel->blobs[KERNEL_MODULE] = blob_copy(existing_or_new(file, MODULE)->blobs[MODULE_ID]);
    name_symbols(file, kernel);
    return kernel;
}

static part *create_source_module(part *file) {
    existing_or_new(file, MODULE);
    part *entry = part_create(SOURCE_MODULE, 0);
    part_set(entry, 0, 4, below(file->lists[MODULE].count));
    name_all_symbols(file);
    return entry;
}

part *create_part(part *file, part_kind kind) {
#define OPCODE(code, NAME, name) code,
    static const uint32_t opcodes[] = {WRP_ALL_OPS(OPCODE)};
#undef OPCODE
    static const size_t region_sizes[] = {0, 1, 4, 8, 16, 24, 48, 64};
    if (kind >= HOST_REGION && kind <= POINTER_SLOT) move_to_newest_format(file);
    switch (kind) {
    case MODULE: return create_module(file);
    case KERNEL: return create_kernel(file);
    case BINDING: return create_binding(file);
    case MESH: return create_mesh(file);
    case SLOT: return one_in(2) ? create_slot(file) : plausible_part(file, SLOT, 0);
    case HOST_REGION: existing_or_new(file, REGION); break;
    case SOURCE_MODULE: return create_source_module(file);
    case VIEW_BINDING: return create_view_binding(file);
    case NAMED_VALUE: return create_value(file);
    case OBJECT: return create_object(file, (wrp_object_type)below(WRP_OBJECT_TYPES));
    case POINTER_SLOT: return create_pointer_slot(file);
    case REGION: return create_region(file, ONE_OF(region_sizes));
    case RECORD: return create_record(file, one_in(64) ? (uint32_t)below(160) : ONE_OF(opcodes));
    case ARGUMENT: return create_argument(file);
    case RELOCATION: return create_any_relocation(file);
    case PRIVATE_SECTION:
    case WHOLE_FILE: break;
    }
    return plausible_part(file, kind, 0);
}
