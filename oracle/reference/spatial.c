/* Objects with no tree and no cells: each query tries every item. A workload's kernels call these in place of the ones
 * in wrp_kernel_spatial.h, with which they share only the arithmetic on one triangle, or on one box and a ray. */
#include "oracle/case/anchors.h"
#include "oracle/reference/model.h"
#include "oracle/support/isolate.h"

#include <string.h>

static const model_object *object_at(wrp_handle handle, object_kind kind) {
    const model_object *object = WRP_OBJECT_AT(model_object, handle);
    if (!object || object->declared->kind != kind) bad_workload("a kernel queries no object, or one of another kind");
    return object;
}

static model_object *updated(model *m, const wrp_object *declared, object_kind kind) {
    if (!declared || object_of(declared)->kind != kind)
        bad_workload("an update is given no object, or one of another kind");
    m->work_done++;
    return &m->objects[object_of(declared)->index];
}

static void copy_boxes(const model *m, model_object *bvh) {
    memcpy(bvh->lowers, model_at(m, &bvh->declared->bvh.lowers), bvh->count * sizeof(wrp_vec3));
    memcpy(bvh->uppers, model_at(m, &bvh->declared->bvh.uppers), bvh->count * sizeof(wrp_vec3));
}

const uint64_t *model_make_objects(model *m) {
    uint64_t *anchors = pool_take(&m->memory, anchor_count(m->t), sizeof *anchors);
    for (size_t i = 0; i < m->t->blocks.count; i++) anchors[anchor_of_block(m->t, i)] = (uintptr_t)m->blocks[i];
    for (size_t i = 0; i < m->t->objects.count; i++) {
        const case_object *declared = m->t->objects.items[i];
        model_object *object = &m->objects[i];
        *object = (model_object){.declared = declared};
        anchors[i] = (uintptr_t)object;
        if (declared->kind == OBJECT_MESH) {
            object->count = (size_t)model_scalars(&declared->mesh.indices) / 3;
            object->vertex_count = (size_t)model_scalars(&declared->mesh.positions) / 3;
            object->positions = (const void *)model_at(m, &declared->mesh.positions);
            object->velocities = (const void *)model_at(m, &declared->mesh.velocities);
            object->indices = (const void *)model_at(m, &declared->mesh.indices);
        } else if (declared->kind == OBJECT_BVH) {
            object->count = (size_t)model_scalars(&declared->bvh.lowers) / 3;
            object->lowers = pool_take(&m->memory, object->count, sizeof(wrp_vec3));
            object->uppers = pool_take(&m->memory, object->count, sizeof(wrp_vec3));
            copy_boxes(m, object);
        } else {
            object->points = pool_take(&m->memory, declared->grid.capacity, sizeof(wrp_vec3));
        }
    }
    return anchors;
}

bool model_mesh_is_sound(const model_object *object) {
    for (size_t i = 0; object->indices && i < 3 * object->count; i++)
        if (object->indices[i] < 0 || (size_t)object->indices[i] >= object->vertex_count) return false;
    return true;
}

/* Queries here read the arrays themselves, so there is nothing to fit. */
wrp_status model_mesh_refit(model *m, const wrp_mesh_refit_desc *call) {
    return model_mesh_is_sound(updated(m, call->mesh, OBJECT_MESH)) ? WRP_OK : WRP_RUN_FAILED;
}

wrp_status model_bvh_refit(model *m, const wrp_bvh_refit_desc *call) {
    copy_boxes(m, updated(m, call->bvh, OBJECT_BVH));
    return WRP_OK;
}

wrp_status model_bvh_rebuild(model *m, const wrp_bvh_rebuild_desc *call) {
    copy_boxes(m, updated(m, call->bvh, OBJECT_BVH));
    return WRP_OK;
}

wrp_status model_hash_grid_update(model *m, const wrp_hash_grid_update_desc *call) {
    model_object *grid = updated(m, call->grid, OBJECT_HASH_GRID);
    const wrp_vec3 *points = model_array(m, &call->points, 0, "points");
    grid->count = (size_t)model_scalars(&call->points) / 3;
    if (grid->count > grid->declared->grid.capacity) bad_workload("a hash grid is given too many points");
    for (size_t i = 0; i < grid->count; i++) grid->points[i] = points[i];
    return WRP_OK;
}

wrp_triangle wrp_mesh_triangle(wrp_handle mesh, int32_t face) {
    const model_object *object = object_at(mesh, OBJECT_MESH);
    const int32_t *corners = object->indices + 3 * (ptrdiff_t)face;
    return (wrp_triangle){
        {object->positions[corners[0]], object->positions[corners[1]], object->positions[corners[2]]}};
}

wrp_vec3 wrp_mesh_velocity(wrp_handle mesh, int32_t vertex) {
    const model_object *object = object_at(mesh, OBJECT_MESH);
    return object->velocities ? object->velocities[vertex] : (wrp_vec3){{0}};
}

static bool matches(const wrp_query *query, const model_object *object, int32_t item) {
    float squared = 0;
    int axes_met = 0;
    if (query->kind == WRP_QUERY_GRID_BALL) {
        for (int k = 0; k < 3; k++)
            squared += (object->points[item].v[k] - query->a.v[k]) * (object->points[item].v[k] - query->a.v[k]);
        return squared <= query->radius * query->radius;
    }
    wrp_box box = query->kind == WRP_QUERY_MESH_BOX ? wrp_triangle_box(wrp_mesh_triangle(query->object, item))
                                                    : (wrp_box){object->lowers[item], object->uppers[item]};
    if (query->kind == WRP_QUERY_BVH_RAY) return !isnan(wrp_box_entry(box, query->a, query->b));
    for (int k = 0; k < 3; k++) axes_met += query->b.v[k] >= box.lower.v[k] && box.upper.v[k] >= query->a.v[k];
    return axes_met == 3;
}

bool wrp_query_next(wrp_query *query, int32_t *item) {
    object_kind kind = query->kind == WRP_QUERY_MESH_BOX    ? OBJECT_MESH
                       : query->kind == WRP_QUERY_GRID_BALL ? OBJECT_HASH_GRID
                                                            : OBJECT_BVH;
    const model_object *object = object_at(query->object, kind);
    while ((size_t)query->next < object->count)
        if (matches(query, object, *item = query->next++)) return true;
    return false;
}

static wrp_mesh_hit best_of_all(wrp_handle mesh, wrp_vec3 point, const wrp_vec3 *direction, float limit) {
    wrp_mesh_hit best = {.face = -1, .distance = limit};
    for (int32_t face = (int32_t)object_at(mesh, OBJECT_MESH)->count - 1; face >= 0; face--) {
        wrp_triangle t = wrp_mesh_triangle(mesh, face);
        wrp_mesh_hit hit = direction ? wrp_triangle_ray(t, point, *direction) : wrp_triangle_closest(t, point);
        if (hit.face >= 0 && hit.distance <= best.distance) best = hit, best.face = face;
    }
    return best;
}

wrp_mesh_hit wrp_mesh_closest_point(wrp_handle mesh, wrp_vec3 point, float max_distance) {
    return best_of_all(mesh, point, NULL, max_distance * max_distance);
}

wrp_mesh_hit wrp_mesh_ray(wrp_handle mesh, wrp_vec3 origin, wrp_vec3 direction, float max_distance) {
    return best_of_all(mesh, origin, &direction, max_distance);
}

/* Exact, in doubles, with the corners taken to the unit sphere. A workload rounds it before it stores it. */
float wrp_mesh_winding_number(wrp_handle mesh, wrp_vec3 point, float accuracy) {
    (void)accuracy;
    double turns = 0;
    for (size_t face = 0; face < object_at(mesh, OBJECT_MESH)->count; face++) {
        wrp_triangle t = wrp_mesh_triangle(mesh, (int32_t)face);
        double unit[3][3], volume = 0, spread = 1;
        for (int c = 0; c < 3; c++) {
            for (int k = 0; k < 3; k++) unit[c][k] = (double)t.corners[c].v[k] - point.v[k];
            double length = hypot(hypot(unit[c][0], unit[c][1]), unit[c][2]);
            for (int k = 0; k < 3; k++) unit[c][k] /= length;
        }
        for (int k = 0; k < 3; k++) {
            volume += unit[0][k] *
                      (unit[1][(k + 1) % 3] * unit[2][(k + 2) % 3] - unit[1][(k + 2) % 3] * unit[2][(k + 1) % 3]);
            spread += unit[0][k] * unit[1][k] + unit[1][k] * unit[2][k] + unit[2][k] * unit[0][k];
        }
        turns += atan2(volume, spread) / (2 * M_PI);
    }
    return (float)turns;
}
