#include "fuzz/mutator/records.h"

#include "engine/ops/descriptor.h"
#include "fuzz/mutator/create.h"
#include "fuzz/mutator/formats.h"
#include "fuzz/mutator/objects.h"
#include "fuzz/mutator/values.h"
#include "wrp_kernel.h"

/* ---- Launches ---- */

static uint64_t place_of_any_value(part *file) {
    existing_or_new(file, NAMED_VALUE);
    return below(file->lists[NAMED_VALUE].count);
}

static part *create_relocation(part *file, size_t at, uint64_t kind) {
    part *relocation = part_create(RELOCATION, 0);
    uint64_t region = kind == WRP_PATCH_ADDRESS ? part_number(existing_or_new(file, REGION), 0, 4) : UINT32_MAX;
    part_set(relocation, 0, 4, at);
    part_set(relocation, RELOCATION_REGION_AT, 4, region);
    part_set(relocation, RELOCATION_KIND_AT, 1, kind);
    if (kind == WRP_PATCH_HANDLE) part_set(relocation, RELOCATION_OPERAND_AT, 8, any_handle(file));
    if (kind == RELOCATION_OF_A_VALUE) part_set(relocation, RELOCATION_OPERAND_AT, 8, place_of_any_value(file));
    if (kind != WRP_PATCH_ADDRESS || !tree_has_additions(file)) return relocation;
    part_set(relocation, RELOCATION_READ_ONLY_AT, 1, below(2));
    part_set(relocation, RELOCATION_ELEMENT_SIZE_AT, 4, 4 * below(2));
    return relocation;
}

part *create_any_relocation(part *file) {
    size_t at = 8 * below(one_in(2) ? 16 : 6);
    return create_relocation(file, at, 1 + below(tree_has_additions(file) ? RELOCATION_OF_A_VALUE : WRP_PATCH_NULL));
}

static void add_pointer(part *file, part *argument, size_t at) {
    parts_append(&argument->lists[0],
                 create_relocation(file, at, at && one_in(2) ? WRP_PATCH_NULL : WRP_PATCH_ADDRESS));
}

/* As a struct's last member. */
static void add_named_value(part *file, part *argument) {
    blob *bytes = &argument->blobs[CONTENTS];
    const part *use = parts_append(&argument->lists[0], create_relocation(file, bytes->size, RELOCATION_OF_A_VALUE));
    const part *value = file->lists[NAMED_VALUE].items[part_number(use, RELOCATION_OPERAND_AT, 8)];
    blob_resize(bytes, bytes->size + value->blobs[VALUE_BYTES].size);
}

/* A number, a handle, an array or an indexed array. */
static part *create_member(part *file) {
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

static void add_member(part *argument, const part *member) {
    blob *bytes = &argument->blobs[CONTENTS], more = member->blobs[CONTENTS];
    size_t at = wrp_align_up(bytes->size, sizeof(void *));
    blob_resize(bytes, at + more.size);
    memcpy(bytes->data + at, more.data, more.size);
    for (size_t i = 0; i < member->lists[0].count; i++) {
        part *relocation = parts_append(&argument->lists[0], member->lists[0].items[i]);
        part_set(relocation, 0, 4, at + part_number(relocation, 0, 4));
    }
}

/* One of those, or a struct of them and of named values. */
part *create_argument(part *file) {
    part *argument = create_member(file);
    while (tree_has_additions(file) && one_in(3)) add_named_value(file, argument);
    if (one_in(6)) add_member(argument, create_argument(file));
    return argument;
}

void name_any_kernel(part *file, part *launch) {
    const part *kernel = existing_or_new(file, KERNEL);
    launch->blobs[LAUNCH_KEY] = blob_copy(kernel->blobs[KERNEL_KEY]);
    launch->blobs[LAUNCH_MODULE] = blob_copy(kernel->blobs[KERNEL_MODULE]);
}

static void shape_launch(part *file, part *record) {
    name_any_kernel(file, record);
    part_set(record, LAUNCH_RANK_AT, 4, 1 + below(WRP_MAX_RANK));
    part_set(record, LAUNCH_FORWARD_AT, 1, !one_in(4));
    set_record_field(record, "fixed_bounds", one_in(4));
    part *argument = parts_append(&record->lists[0], create_argument(file));
    if (!part_number(record, LAUNCH_FORWARD_AT, 1)) parts_append(&record->lists[0], part_copy(argument));
}

/* ---- Records of which so many fields must agree that chance would never make a valid one ---- */

/* `counts` is 0 past the rank. Returns a region that holds any such view. */
static uint64_t shape_view(part *file, part *record, const char *side, const size_t *counts) {
    enum {
        VIEW_WORDS = 26
    };
    uint64_t reversed = 0;
    for (size_t axis = 0; axis < WRP_MAX_RANK; axis++) {
        bool has_list = counts[axis] && one_in(2);
        size_t extent = has_list ? 1 + below(3) : counts[axis];
        set_view_field(record, "", "counts", axis, counts[axis]);
        set_view_field(record, side, "shape", axis, extent);
        set_view_field(record, side, "strides", axis, extent ? below(13) : 0);
        set_view_field(record, side, "indices", axis,
                       has_list ? add_array(file, counts[axis], extent, false) : UINT32_MAX);
        if (extent && tree_has_additions(file)) reversed |= below(2) << axis;
    }
    set_view_field(record, side, "reversed", WRP_MAX_RANK, reversed);
    const part *region = any_of(file->lists[REGION]);
    return region_size(region) >= VIEW_WORDS * sizeof(int32_t) ? part_number(region, 0, 4)
                                                               : add_array(file, VIEW_WORDS, 256, false);
}

static void shape_elements(part *file, part *record) {
    size_t rank = 1 + below(WRP_MAX_RANK), counts[WRP_MAX_RANK] = {0};
    bool is_fill = opcode_of(record) == WRP_OP_ARRAY_FILL;
    for (size_t axis = 0; axis < rank; axis++) counts[axis] = 1 + below(3);
    set_record_field(record, "rank", rank);
    set_record_field(record, "flags", 0);
    set_record_field(record, "dst", shape_view(file, record, is_fill ? "" : "dst_", counts));
    if (!is_fill) set_record_field(record, "src", shape_view(file, record, "src_", counts));
}

static void shape_grid_update(part *file, part *record) {
    static const uint32_t widths[] = {0x3f800000, 0x3e800000, 0x00800000, 0x7f7fffff};
    size_t grid = place_of_any(file, WRP_OBJECT_HASH_GRID);
    size_t capacity = part_number(file->lists[OBJECT].items[grid], OBJECT_ITEMS_AT, 4),
           count = below(WRP_MIN(capacity, 8) + 1);
    set_record_field(record, "grid", grid);
    set_record_field(record, "points", add_array(file, 3 * count, 4, true));
    set_record_field(record, "count", count);
    set_record_field(record, "cell_width", ONE_OF(widths));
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

void admit_opcode(part *file, uint32_t opcode) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode);
    if (desc && desc->since_wrpx) move_to_newest_format(file);
    if (opcode == WRP_OP_ARRAY_FILL || opcode == WRP_OP_BSR_COMPRESS) move_to_extended_format(file);
}

part *create_record(part *file, uint32_t opcode) {
    admit_opcode(file, opcode);
    existing_or_new(file, REGION);
    part *record = plausible_part(file, RECORD, opcode);
    switch (opcode) {
    case WRP_OP_LAUNCH: shape_launch(file, record); break;
    case WRP_OP_ARRAY_FILL:
    case WRP_OP_ARRAY_COPY: shape_elements(file, record); break;
    case WRP_OP_BSR_COMPRESS: shape_bsr_compress(file, record); break;
    case WRP_OP_BVH_REFIT:
    case WRP_OP_BVH_REBUILD: set_record_field(record, "bvh", place_of_any(file, WRP_OBJECT_BVH)); break;
    case WRP_OP_MESH_REFIT: set_record_field(record, "mesh", place_of_any(file, WRP_OBJECT_MESH)); break;
    case WRP_OP_HASH_GRID_UPDATE: shape_grid_update(file, record); break;
    case WRP_OP_EVENT_RECORD:
    case WRP_OP_EVENT_WAIT: set_record_field(record, "event", below(2)); break;
    default: break;
    }
    settle_record(record);
    return record;
}
