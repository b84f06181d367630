/* The calls with which a workload declares objects. */
#include "oracle/case/case.h"
#include "oracle/support/isolate.h"

void case_check_object(const wrp_case *t, const wrp_object *object) {
    bool known = !object;
    EACH (candidate, t->objects) known |= *candidate == object_of(object);
    if (!known) bad_workload("an object is not one of the workload's");
}

static uint64_t check_triples(const wrp_case *t, const wrp_view *view, wrp_type type) {
    uint64_t size = case_check_span(t, view, "an object's array");
    if (t->blocks.items[buffer_of(view->buffer)->block].role == ROLE_TEMPORARY)
        bad_workload("an object's array cannot be in a temporary");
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
