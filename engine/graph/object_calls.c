/* The calls that make meshes, BVHs and hash grids. */
#include "engine/base/options.h"
#include "engine/graph/issue.h"
#include "engine/graph/object.h"
#include "engine/ops/operands.h"

/* An object on its way: the plan serves to check its views. */
typedef struct blueprint {
    wrp_plan plan;
    wrp_object_shape shape;
    wrp_object_array arrays[WRP_OBJECT_ARRAYS];
} blueprint;

static wrp_status take_triples(blueprint *wanted, size_t which, const wrp_view *view, wrp_type type, uint32_t *count,
                               wrp_error *err) {
    const char *name = wrp_object_kinds[wanted->shape.type].array_names[which];
    wrp_ref unused;
    uint64_t size;
    WRP_TRY(wrp_plan_refer_span(&wanted->plan, view, name, true, &unused, &size, err));
    if (view->type != type || size % WRP_POINT_SIZE)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s must be a multiple of 3 %s", name, wrp_type_name(type));
    if (size / WRP_POINT_SIZE > WRP_MOST_ITEMS)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "%s has over %d items", name, WRP_MOST_ITEMS);
    *count = (uint32_t)(size / WRP_POINT_SIZE);
    if (size) wanted->arrays[which] = (wrp_object_array){view->buffer, view->offset};
    return WRP_OK;
}

static wrp_status take_as_many_points(blueprint *wanted, size_t which, const wrp_view *view, uint32_t count,
                                      wrp_error *err) {
    const char *const *names = wrp_object_kinds[wanted->shape.type].array_names;
    uint32_t found;
    WRP_TRY(take_triples(wanted, which, view, WRP_F32, &found, err));
    if (found == count) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "there are %" PRIu32 " %s and %" PRIu32 " %s", count, names[0], found,
                    names[which]);
}

static wrp_status describe_mesh(blueprint *wanted, const void *given, wrp_error *err) {
    wrp_mesh_desc desc;
    WRP_TRY(WRP_SIZED_READ(wrp_mesh_desc, &desc, given, err));
    WRP_TRY(wrp_flags_check(desc.flags, WRP_MESH_WINDING, "mesh", err));
    wanted->shape.winding = desc.flags & WRP_MESH_WINDING;
    WRP_TRY(take_triples(wanted, WRP_POSITIONS, &desc.positions, WRP_F32, &wanted->shape.vertex_count, err));
    WRP_TRY(take_triples(wanted, WRP_INDICES, &desc.indices, WRP_I32, &wanted->shape.item_count, err));
    if (wrp_view_is_null(&desc.velocities)) return WRP_OK;
    return take_as_many_points(wanted, WRP_VELOCITIES, &desc.velocities, wanted->shape.vertex_count, err);
}

static wrp_status describe_bvh(blueprint *wanted, const void *given, wrp_error *err) {
    wrp_bvh_desc desc;
    WRP_TRY(WRP_SIZED_READ(wrp_bvh_desc, &desc, given, err));
    WRP_TRY(take_triples(wanted, WRP_LOWERS, &desc.lowers, WRP_F32, &wanted->shape.item_count, err));
    return take_as_many_points(wanted, WRP_UPPERS, &desc.uppers, wanted->shape.item_count, err);
}

static wrp_status describe_hash_grid(blueprint *wanted, const void *given, wrp_error *err) {
    wrp_hash_grid_desc desc;
    WRP_TRY(WRP_SIZED_READ(wrp_hash_grid_desc, &desc, given, err));
    WRP_TRY(wrp_cells_check(desc.cells, WRP_INVALID_ARGUMENT, err));
    for (size_t axis = 0; axis < 3; axis++) wanted->shape.cells[axis] = (uint32_t)desc.cells[axis];
    if (desc.capacity > WRP_MOST_ITEMS) return WRP_FAIL(err, WRP_OVER_LIMIT, "the capacity is over %d", WRP_MOST_ITEMS);
    wanted->shape.item_count = (uint32_t)desc.capacity;
    return WRP_OK;
}

static wrp_status create(wrp_stream *stream, wrp_object_type type,
                         wrp_status (*describe)(blueprint *, const void *, wrp_error *), const void *desc,
                         wrp_object **out, wrp_error *err) {
    if (out) *out = NULL;
    if (!stream || !out)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s: the stream or out is NULL", wrp_object_kinds[type].name);
    WRP_TRY(wrp_capture_forbid(stream, "making an object", err));
    /* Leaves of one item are what a load builds, so a live mesh and a loaded one break ties alike. */
    blueprint wanted = {.shape = {.type = type, .leaf_size = 1}};
    wrp_plan_init(&wanted.plan, stream);
    wrp_status status = describe(&wanted, desc, err);
    if (status == WRP_OK) status = wrp_issue_check_allocated(wrp_recorder_of(stream), &wanted.plan, err);
    if (status == WRP_OK) status = wrp_object_create(stream, &wanted.shape, wanted.arrays, (wrp_bytes){0}, out, err);
    wrp_plan_deinit(&wanted.plan);
    if (status != WRP_OK) wrp_error_prefix(err, "%s", wrp_object_kinds[type].name);
    return status;
}

wrp_status wrp_mesh_create(wrp_stream *stream, const wrp_mesh_desc *desc, wrp_object **out, wrp_error *err) {
    return create(stream, WRP_OBJECT_MESH, describe_mesh, desc, out, err);
}

wrp_status wrp_bvh_create(wrp_stream *stream, const wrp_bvh_desc *desc, wrp_object **out, wrp_error *err) {
    return create(stream, WRP_OBJECT_BVH, describe_bvh, desc, out, err);
}

wrp_status wrp_hash_grid_create(wrp_stream *stream, const wrp_hash_grid_desc *desc, wrp_object **out, wrp_error *err) {
    return create(stream, WRP_OBJECT_HASH_GRID, describe_hash_grid, desc, out, err);
}
