/* The calls with which a workload declares objects, and memory that holds their handles. */
#include "oracle/case/case.h"
#include "oracle/support/isolate.h"

void case_check_object(const wrp_case *t, const wrp_object *object) {
    bool known = !object;
    EACH (candidate, t->objects) known |= *candidate == object_of(object);
    if (!known) bad_workload("an object is not one of the workload's");
}

static void check_lasting(const wrp_case *t, const wrp_view *view, const char *what) {
    if (t->blocks.items[buffer_of(view->buffer)->block].role == ROLE_TEMPORARY)
        bad_workload("%s cannot be in a temporary", what);
}

static uint64_t check_triples(const wrp_case *t, const wrp_view *view, wrp_type type) {
    uint64_t size = case_check_span(t, view, "an object's array");
    check_lasting(t, view, "an object's array");
    if (view->type != type || size % sizeof(wrp_vec3))
        bad_workload("an object's array must hold triples of %s", wrp_type_name(type));
    return size;
}

static wrp_object *add_object(wrp_case *t, case_object object) {
    object.index = t->objects.count;
    return (wrp_object *)(void *)(*APPEND(&t->memory, t->objects) = pool_copy(&t->memory, &object, sizeof object));
}

wrp_object *wrp_case_mesh(wrp_case *t, const wrp_mesh_desc *desc) {
    uint64_t size = check_triples(t, &desc->positions, WRP_F32);
    check_triples(t, &desc->indices, WRP_I32);
    if (desc->velocities.rank && check_triples(t, &desc->velocities, WRP_F32) != size)
        bad_workload("a mesh needs as many velocities as positions");
    return add_object(t, (case_object){.kind = OBJECT_MESH, .mesh = *desc});
}

wrp_object *wrp_case_bvh(wrp_case *t, wrp_view lowers, wrp_view uppers) {
    if (check_triples(t, &lowers, WRP_F32) != check_triples(t, &uppers, WRP_F32))
        bad_workload("a BVH needs as many uppers as lowers");
    return add_object(
        t, (case_object){.kind = OBJECT_BVH, .bvh = WRP_SIZED(wrp_bvh_desc, .lowers = lowers, .uppers = uppers)});
}

wrp_object *wrp_case_hash_grid(wrp_case *t, const wrp_hash_grid_desc *desc) {
    return add_object(t, (case_object){.kind = OBJECT_HASH_GRID, .grid = *desc});
}

wrp_view wrp_case_handles(wrp_case *t, wrp_view slots, wrp_object *const *objects) {
    case_check_view(t, &slots, "a view of handles");
    if (slots.rank != 1 || slots.type != WRP_U64) bad_workload("a view of handles must be u64, at rank 1");
    check_lasting(t, &slots, "handles");
    *APPEND(&t->memory, t->handle_views) = slots;
    const case_buffer *buffer = buffer_of(slots.buffer);
    for (int64_t i = 0; i < slots.shape[0]; i++) {
        const wrp_object *first = objects ? objects[i] : NULL;
        case_check_object(t, first);
        *APPEND(&t->memory, t->handles) = (case_handle){
            buffer->block, buffer->offset + slots.offset + (uint64_t)(i * slots.strides[0]), object_of(first)};
    }
    return slots;
}
