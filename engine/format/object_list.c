/* Objects of every type. This list takes the place of Warp's, which has only meshes. */
#include "engine/format/additions.h"
#include "engine/format/objects.h"
#include "engine/ops/object_state.h"

enum {
    ENTRY_SIZE = 28 + 12 * WRP_OBJECT_ARRAYS + 8
};

static wrp_status read_shape(wrp_reader *in, wrp_object_shape *shape, wrp_error *err) {
    uint8_t type = wrp_read_u8(in), flags = wrp_read_u8(in);
    uint64_t cells[3];
    wrp_read_u16(in);
    *shape = (wrp_object_shape){
        .type = (wrp_object_type)type, .item_count = wrp_read_u32(in), .winding = flags & WRP_MESH_WINDING};
    shape->vertex_count = wrp_read_u32(in);
    shape->leaf_size = wrp_read_u32(in);
    for (size_t axis = 0; axis < 3; axis++) cells[axis] = shape->cells[axis] = wrp_read_u32(in);
    if (type >= WRP_OBJECT_TYPES || flags & ~WRP_MESH_WINDING)
        return WRP_FAIL(
            err, WRP_UNSUPPORTED,
            "unknown type %u or flags 0x%x; volumes and textures are not supported, and for others use a newer wrp",
            type, flags);
    if (type == WRP_OBJECT_HASH_GRID) WRP_TRY(wrp_cells_check(cells, WRP_MALFORMED, err));
    if ((type != WRP_OBJECT_MESH && (flags || shape->vertex_count)) ||
        (type != WRP_OBJECT_HASH_GRID && cells[0] | cells[1] | cells[2]))
        return WRP_FAIL(err, WRP_MALFORMED, "it sets a field that a %s lacks", wrp_object_kinds[type].name);
    return WRP_OK;
}

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    wrp_program *program = &file->program;
    wrp_object_entry object = {.position = wrp_reader_position(in),
                               .old_handle = wrp_saved_handle((uint32_t)program->objects.count)};
    wrp_reader entry = wrp_read_slice(in, ENTRY_SIZE);
    WRP_TRY(wrp_reader_check(in, "the entry", err));
    WRP_TRY(read_shape(&entry, &object.shape, err));
    for (wrp_ref *array = object.arrays; array < object.arrays + WRP_OBJECT_ARRAYS; array++) {
        WRP_TRY(wrp_file_region(file, wrp_read_u32(&entry), "an array", &array->region, err));
        uint64_t offset = wrp_read_u64(&entry);
        if (wrp_ref_present(*array)) array->offset = offset;
    }
    wrp_bytes state = wrp_read_bytes(in, wrp_read_u64(&entry));
    WRP_TRY(wrp_reader_check(in, "its state", err));
    object.state = (wrp_bytes){wrp_arena_copy(&program->arena, state.data, state.size), state.size};
    if (!object.state.data) return WRP_FAIL_NO_MEMORY(err, "an object");
    WRP_TRY(wrp_file_add_object(file, object, err));
    return state.size ? wrp_object_state_check(&object.shape, state, &file->arena.allocator, err) : WRP_OK;
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    for (size_t i = 0; out && i < program->objects.count; i++) {
        const wrp_object_entry *object = &program->objects.items[i];
        const wrp_object_shape *shape = &object->shape;
        uint32_t counts[] = {shape->item_count, shape->vertex_count, shape->leaf_size};
        wrp_put_integer(out, shape->type, 1);
        wrp_put_integer(out, shape->winding ? WRP_MESH_WINDING : 0, 3);
        wrp_put_bytes(out, counts, sizeof counts);
        wrp_put_bytes(out, shape->cells, sizeof shape->cells);
        for (const wrp_ref *array = object->arrays; array < object->arrays + WRP_OBJECT_ARRAYS; array++) {
            wrp_put_integer(out, wrp_program_region_id(program, *array), 4);
            wrp_put_integer(out, array->offset, 8);
        }
        wrp_put_integer(out, object->state.size, 8);
        wrp_put_bytes(out, object->state.data, object->state.size);
    }
    return (uint32_t)program->objects.count;
}

const wrp_addition wrp_addition_objects = {"object", "objects", NULL, ENTRY_SIZE, read_entry, write_entries};
