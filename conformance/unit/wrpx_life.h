/* A whole life of a graph that uses all that WRPX 2 adds, for sweeps that fail each of its steps in turn. */
#ifndef UNIT_WRPX_LIFE_H
#define UNIT_WRPX_LIFE_H

#include "conformance/unit/harness.h"

typedef struct wrpx_life {
    wrp_device *device;
    wrp_module *module;
    wrp_stream *side;
    wrp_event *event;
    wrp_buffer *x, *host, *table, *corners;
    wrp_object *mesh, *bvh, *grid;
    wrp_graph *child, *parent, *loaded;
} wrpx_life;

#define LIFE_STEP(call)                      \
    do {                                     \
        wrp_status status = (call);          \
        if (status != WRP_OK) return status; \
    } while (0)

static inline wrp_status life_order(const wrpx_life *l, wrp_stream *earlier, wrp_stream *later, wrp_error *error) {
    LIFE_STEP(wrp_event_record(earlier, l->event, error));
    return wrp_event_wait(later, l->event, error);
}

static inline wrp_status life_child(wrp_stream *on, void *user, wrp_error *error) {
    const wrpx_life *l = user;
    wrp_arg args[] = {wrp_arg_array(wrp_view_of(l->x, WRP_I32)), wrp_arg_named("amount", wrp_arg_i32(3))};
    return wrp_launch(
        on,
        &WRP_SIZED(wrp_launch_desc, .module = l->module, .kernel = "add", .extents = {4}, .args = args, .arg_count = 2),
        error);
}

static inline wrp_status life_parent(wrp_stream *on, void *user, wrp_error *error) {
    const wrpx_life *l = user;
    wrp_view even = wrp_view_slice(wrp_view_of(l->x, WRP_I32), 0, 2, 2, -2);
    LIFE_STEP(life_order(l, on, l->side, error));
    LIFE_STEP(wrp_mesh_refit(l->side, &WRP_SIZED(wrp_mesh_refit_desc, .mesh = l->mesh), error));
    LIFE_STEP(wrp_bvh_rebuild(l->side, &WRP_SIZED(wrp_bvh_rebuild_desc, .bvh = l->bvh), error));
    LIFE_STEP(
        wrp_hash_grid_update(l->side, &WRP_SIZED(wrp_hash_grid_update_desc, .grid = l->grid, .cell_width = 1), error));
    LIFE_STEP(wrp_graph_launch(l->child, on, error));
    LIFE_STEP(life_child(on, user, error));
    LIFE_STEP(wrp_copy(on, wrp_view_of(l->host, WRP_I32), even, error));
    LIFE_STEP(life_order(l, l->side, on, error));
    LIFE_STEP(wrp_capture_bind(on, "table", wrp_view_of(l->table, WRP_U64), error));
    return wrp_capture_bind(on, "even", even, error);
}

static inline wrp_status life_prepare(wrpx_life *l, wrp_stream *on) {
    LIFE_STEP(wrp_stream_create(l->device, &l->side, &err));
    LIFE_STEP(wrp_event_create(l->device, &l->event, &err));
    LIFE_STEP(wrp_alloc(on, 16, 0, &l->x, &err));
    LIFE_STEP(wrp_alloc(on, 8, WRP_ALLOC_HOST, &l->host, &err));
    LIFE_STEP(wrp_alloc(on, 8, 0, &l->table, &err));
    LIFE_STEP(wrp_alloc(on, 12, 0, &l->corners, &err));
    wrp_view table = wrp_view_of(l->table, WRP_U64), point = wrp_view_of(l->corners, WRP_F32);
    LIFE_STEP(wrp_write(on, table, &(void *){wrp_buffer_pointer(l->x)}, 8, &err));
    LIFE_STEP(wrp_declare_layout(table, &(wrp_stored_member){0, WRP_STORED_POINTER}, 1, &err));
    LIFE_STEP(wrp_mesh_create(on,
                              &WRP_SIZED(wrp_mesh_desc, .positions = point, .indices = wrp_view_of(l->corners, WRP_I32),
                                         .flags = WRP_MESH_WINDING),
                              &l->mesh, &err));
    LIFE_STEP(wrp_bvh_create(on, &WRP_SIZED(wrp_bvh_desc, .lowers = point, .uppers = point), &l->bvh, &err));
    return wrp_hash_grid_create(on, &WRP_SIZED(wrp_hash_grid_desc, .cells = {2, 2, 2}), &l->grid, &err);
}

static inline wrp_status life_run(wrpx_life *l, const wrp_device_options *options, const char *module_path,
                                  const char *path) {
    int32_t even[] = {10, 20};
    LIFE_STEP(wrp_device_open(options, &l->device, &err));
    wrp_stream *on = wrp_device_stream(l->device);
    LIFE_STEP(wrp_module_load(l->device, &WRP_SIZED(wrp_module_desc, .path = module_path), &l->module, &err));
    LIFE_STEP(life_prepare(l, on));
    LIFE_STEP(wrp_capture(on, NULL, life_child, l, &l->child, &err));
    LIFE_STEP(wrp_capture(on, NULL, life_parent, l, &l->parent, &err));
    LIFE_STEP(wrp_graph_launch(l->parent, NULL, &err));
    LIFE_STEP(wrp_graph_save(l->parent, path, &WRP_SIZED(wrp_save_options, .flags = WRP_SAVE_NO_SYNC), &err));
    LIFE_STEP(wrp_graph_load(l->device, path, &l->loaded, &err));
    LIFE_STEP(wrp_graph_check_races(l->loaded, &err));
    LIFE_STEP(wrp_graph_set(l->loaded, "even", even, sizeof even, &err));
    LIFE_STEP(wrp_graph_set(l->loaded, "amount", &(int32_t){100}, 4, &err));
    LIFE_STEP(wrp_graph_launch(l->loaded, NULL, &err));
    LIFE_STEP(wrp_graph_get(l->loaded, "even", even, sizeof even, &err));
    cr_assert(even[0] == 113 && even[1] == 123);
    return WRP_OK;
}

/* It releases all that it made, however far it got. */
static inline wrp_status live_wrpx_life(const wrp_device_options *options, const char *module_path, const char *path) {
    wrpx_life l = {0};
    wrp_status status = life_run(&l, options, module_path, path);
    wrp_graph_release(l.loaded), wrp_graph_release(l.parent), wrp_graph_release(l.child);
    wrp_object_release(l.grid), wrp_object_release(l.bvh), wrp_object_release(l.mesh);
    wrp_buffer_release(l.corners), wrp_buffer_release(l.table), wrp_buffer_release(l.host), wrp_buffer_release(l.x);
    wrp_event_release(l.event), wrp_stream_release(l.side), wrp_module_release(l.module), wrp_device_release(l.device);
    return status;
}

#endif
