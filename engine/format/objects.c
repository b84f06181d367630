#include "engine/format/objects.h"

enum {
    SURFACE_AREA_BUILDER = 0
};

/* What an item takes once loaded: two nodes and its box, two winding records, or a point and its number. */
enum {
    GRID_BYTES = 16,
    TREE_BYTES = 100,
    WINDING_BYTES = 288
};

static wrp_status check_arrays(const wrp_program *program, const wrp_object_entry *object, wrp_error *err) {
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
        const char *name = wrp_object_kinds[object->shape.type].array_names[which];
        wrp_ref array = object->arrays[which];
        uint64_t size = wrp_object_array_size(&object->shape, which);
        if (!wrp_ref_present(array) && (!name || !size || which == WRP_VELOCITIES)) continue;
        if (!name)
            return WRP_FAIL(err, WRP_MALFORMED, "it has an array that a %s lacks",
                            wrp_object_kinds[object->shape.type].name);
        if (array.offset % sizeof(float))
            return WRP_FAIL(err, WRP_MALFORMED, "its %s are not aligned to 4 bytes", name);
        WRP_TRY(wrp_span_check(program, name, array, size, err));
    }
    return WRP_OK;
}

static uint64_t loaded_size(const wrp_object_shape *shape) {
    if (shape->type == WRP_OBJECT_HASH_GRID)
        return wrp_cell_count(shape) * sizeof(int32_t) + (uint64_t)shape->item_count * GRID_BYTES;
    return (uint64_t)shape->item_count * (uint64_t)(TREE_BYTES + (shape->winding ? WINDING_BYTES : 0));
}

wrp_status wrp_file_add_object(wrp_file *file, wrp_object_entry object, wrp_error *err) {
    wrp_program *program = &file->program;
    const wrp_object_shape *shape = &object.shape;
    if (shape->vertex_count > INT32_MAX || shape->item_count > WRP_MOST_ITEMS || !shape->leaf_size ||
        shape->leaf_size > UINT16_MAX)
        return WRP_FAIL(err, WRP_MALFORMED, "%" PRId32 " vertices, %" PRId32 " %s and leaves of %" PRIu32 " are no %s",
                        (int32_t)shape->vertex_count, (int32_t)shape->item_count,
                        shape->type == WRP_OBJECT_MESH ? "triangles" : "items", shape->leaf_size,
                        wrp_object_kinds[shape->type].name);
    WRP_TRY(check_arrays(program, &object, err));
    WRP_TRY(wrp_file_charge(file, loaded_size(shape), err));
    if (!object.old_handle || wrp_file_find_object(file, object.old_handle) != WRP_MAP_ABSENT)
        return WRP_FAIL(err, WRP_MALFORMED, "its handle 0x%" PRIx64 " is 0 or another mesh's", object.old_handle);
    if (!wrp_map_add(&file->object_by_handle, &file->arena.allocator, object.old_handle, (wrp_bytes){0},
                     (uint32_t)program->objects.count) ||
        !WRP_LIST_PUSH(&program->arena.allocator, program->objects, object))
        return WRP_FAIL_NO_MEMORY(err, "an object");
    return WRP_OK;
}

wrp_status wrp_mesh_entry_read(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_program *program = &file->program;
    if (file->format->has_additions)
        return WRP_FAIL(err, WRP_MALFORMED, "this format has its meshes in its list of objects");
    wrp_object_entry mesh = {.shape = {.type = WRP_OBJECT_MESH}, .position = wrp_reader_position(in)};
    mesh.shape.vertex_count = wrp_read_u32(in);
    mesh.shape.item_count = wrp_read_u32(in);
    mesh.shape.winding = wrp_read_u8(in);
    mesh.builder = wrp_read_u8(in);
    mesh.shape.leaf_size = wrp_read_u16(in);
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
        /* Here it is 0 that means absent. */
        uint32_t id = wrp_read_u32(in);
        WRP_TRY(wrp_file_region(file, id ? id : UINT32_MAX, wrp_object_kinds[WRP_OBJECT_MESH].array_names[which],
                                &mesh.arrays[which].region, err));
    }
    mesh.old_handle = wrp_read_u64(in);
    WRP_TRY(wrp_file_add_object(file, mesh, err));
    if (mesh.shape.winding && file->format == wrp_format_find(false, 3)) {
        program->doubts |= WRP_DOUBT_WINDING;
        WRP_TRY(
            wrp_file_warn(file, err,
                          "mesh %zu has winding numbers, for which Warp 1.13 makes boxes from uninitialised memory, "
                          "so ties and near signs may fall otherwise than in the program",
                          program->objects.count - 1));
    }
    if (mesh.builder == SURFACE_AREA_BUILDER) return WRP_OK;
    return wrp_file_warn(file, err,
                         "mesh %zu asks for builder %u and gets builder 0, so ties may fall otherwise than in Warp",
                         program->objects.count - 1, mesh.builder);
}

wrp_status wrp_slot_add(wrp_program *program, wrp_handle_slot slot, wrp_error *err) {
    if (slot.step >= program->regions.items[slot.first.region].size) slot.step = 0;
    uint64_t fitting = wrp_slot_count(program, &(wrp_handle_slot){.first = slot.first, .step = slot.step});
    if (slot.most > fitting)
        return WRP_FAIL(err, WRP_MALFORMED,
                        "it counts %" PRIu64 " handles, and region %" PRIu32 " has room for %" PRIu64, slot.most,
                        wrp_program_region_id(program, slot.first), fitting);
    if (slot.most == fitting) slot.most = 0;
    return WRP_LIST_PUSH(&program->arena.allocator, program->slots, slot) ? WRP_OK
                                                                          : WRP_FAIL_NO_MEMORY(err, "a handle slot");
}

wrp_status wrp_slot_entry_read(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_program *program = &file->program;
    wrp_handle_slot slot = {.position = wrp_reader_position(in)};
    uint32_t id = wrp_read_u32(in), region = wrp_program_find_region(program, id);
    slot.first = (wrp_ref){(int32_t)region, wrp_read_u64(in)};
    slot.step = wrp_read_u64(in);
    bool counted = file->format->names_producer;
    if (counted) slot.most = wrp_read_u64(in);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    if (counted && !slot.most) return WRP_OK;
    if (region == WRP_MAP_ABSENT || !wrp_fits(slot.first.offset, sizeof(uint64_t), program->regions.items[region].size))
        return counted ? WRP_FAIL(err, WRP_MALFORMED, "it lies outside region %" PRIu32, id)
                       : wrp_file_warn(file, err, "a handle slot lies outside region %" PRIu32 ", and is ignored", id);
    return wrp_slot_add(program, slot, err);
}

/* With no count, a slot that stops short of its region's end takes an entry for each handle. */
static uint64_t entries_for(const wrp_handle_slot *slot, const wrp_format *format) {
    if (slot->holds_pointers) return 0;
    return slot->most && !format->names_producer ? slot->most : 1;
}

uint64_t wrp_slot_entry_count(const wrp_program *program, const wrp_format *format) {
    uint64_t total = 0;
    WRP_EACH (slot, program->slots) total += entries_for(slot, format);
    return total;
}

static void write_slot(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                       const wrp_handle_slot *slot) {
    for (uint64_t i = 0; i < entries_for(slot, format); i++) {
        wrp_put_integer(out, wrp_program_region_id(program, slot->first), 4);
        wrp_put_integer(out, slot->first.offset + i * slot->step, 8);
        wrp_put_integer(out, slot->most && !format->names_producer ? 0 : slot->step, 8);
        if (format->names_producer) wrp_put_integer(out, wrp_slot_count(program, slot), 8);
    }
}

void wrp_object_entries_write(wrp_writer *out, const wrp_program *program, const wrp_format *format) {
    for (size_t i = 0; i < wrp_mesh_entry_count(program, format); i++) {
        const wrp_object_entry *mesh = &program->objects.items[i];
        wrp_put_integer(out, mesh->shape.vertex_count, 4);
        wrp_put_integer(out, mesh->shape.item_count, 4);
        wrp_put_integer(out, mesh->shape.winding, 1);
        wrp_put_integer(out, SURFACE_AREA_BUILDER, 1);
        wrp_put_integer(out, mesh->shape.leaf_size, 2);
        for (const wrp_ref *array = mesh->arrays; array < mesh->arrays + WRP_OBJECT_ARRAYS; array++)
            wrp_put_integer(out, wrp_ref_present(*array) ? wrp_program_region_id(program, *array) : 0, 4);
        wrp_put_integer(out, wrp_saved_handle((uint32_t)i), 8);
    }
    WRP_EACH (slot, program->slots) write_slot(out, program, format, slot);
}

uint32_t wrp_file_find_object(const wrp_file *file, uint64_t handle) {
    return wrp_map_find(&file->object_by_handle, handle, (wrp_bytes){0});
}

wrp_status wrp_file_object(const wrp_file *file, uint64_t handle, uint32_t *object, wrp_error *err) {
    *object = wrp_file_find_object(file, handle);
    if (*object != WRP_MAP_ABSENT) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED,
                    "handle 0x%" PRIx64 " belongs to no object in the file; recapture with each mesh also passed to a "
                    "launch as a handle, and arrays of handles made by wp.zeros, not wp.empty",
                    handle);
}
