/* Fails each allocation of a whole life cycle in turn, once and for good. */
#include "conformance/unit/harness.h"

typedef struct life {
    const char *object, *path;
    wrp_device *device;
    wrp_module *module;
    wrp_buffer *left, *wrapped, *temporary, *triangle, *slot;
    wrp_object *mesh, *bvh, *grid;
    wrp_graph *live, *loaded;
    int32_t theirs[4];
} life;

#define STEP(call)                           \
    do {                                     \
        wrp_status status = (call);          \
        if (status != WRP_OK) return status; \
    } while (0)

static wrp_status turn(wrp_stream *on, void *user, wrp_error *error) {
    const life *l = user;
    wrp_arg args[] = {wrp_arg_array(wrp_view_of(l->left, WRP_I32)), wrp_arg_i32(-1)};
    STEP(wrp_fill(on, wrp_view_of(l->wrapped, WRP_I32), "ab", 2, error));
    return wrp_launch(
        on,
        &WRP_SIZED(wrp_launch_desc, .module = l->module, .kernel = "add", .extents = {1}, .args = args, .arg_count = 2),
        error);
}

static wrp_status make_objects(wrp_stream *on, life *l) {
    STEP(wrp_alloc(on, 12, 0, &l->triangle, &err));
    STEP(wrp_alloc(on, 8, 0, &l->slot, &err));
    wrp_view point = wrp_view_of(l->triangle, WRP_F32), slot = wrp_view_of(l->slot, WRP_U64);
    STEP(wrp_mesh_create(on,
                         &WRP_SIZED(wrp_mesh_desc, .positions = point, .indices = wrp_view_of(l->triangle, WRP_I32),
                                    .flags = WRP_MESH_WINDING),
                         &l->mesh, &err));
    STEP(wrp_bvh_create(on, &WRP_SIZED(wrp_bvh_desc, .lowers = point, .uppers = point), &l->bvh, &err));
    STEP(wrp_hash_grid_create(on, &WRP_SIZED(wrp_hash_grid_desc, .cells = {30, 30, 1}, .capacity = 500), &l->grid,
                              &err));
    STEP(wrp_bvh_rebuild(on, &WRP_SIZED(wrp_bvh_rebuild_desc, .bvh = l->bvh), &err));
    STEP(wrp_declare_handles(slot, &err));
    return wrp_write(on, slot, &(uint64_t){wrp_object_handle(l->mesh)}, 8, &err);
}

static wrp_status step(wrp_stream *on, void *user, wrp_error *error) {
    life *l = user;
    STEP(wrp_alloc(on, 5000, 0, &l->temporary, error));
    STEP(wrp_write(on, wrp_view_of(l->left, WRP_I32), &(int32_t){3}, 4, error));
    for (int i = 0; i < 40; i++)
        STEP(wrp_copy(on, wrp_view_bytes(l->temporary, 0, 4), wrp_view_of(l->left, WRP_I32), error));
    wrp_view keys = wrp_view_of(l->temporary, WRP_I32), zeros = wrp_view_slice(keys, 0, 100, 1000, 1);
    STEP(wrp_segmented_sort(
        on,
        &WRP_SIZED(wrp_segmented_sort_desc, .keys = keys, .values = keys, .count = 1, .starts = zeros, .ends = zeros),
        error));
    STEP(wrp_capture_bind(on, "slot", wrp_view_of(l->slot, WRP_U64), error));
    STEP(wrp_do_while(on, wrp_view_of(l->left, WRP_I32), turn, l, error));
    return wrp_capture_bind(on, "left", wrp_view_of(l->left, WRP_I32), error);
}

static wrp_status live_through(life *l) {
    STEP(wrp_device_open(&WRP_SIZED(wrp_device_options, .allocator = &counting_allocator), &l->device, &err));
    wrp_stream *on = wrp_device_stream(l->device);
    STEP(wrp_module_load(l->device, &WRP_SIZED(wrp_module_desc, .path = l->object), &l->module, &err));
    STEP(wrp_alloc(on, 4, 0, &l->left, &err));
    STEP(wrp_buffer_wrap(l->device, l->theirs, sizeof l->theirs, NULL, NULL, &l->wrapped, &err));
    STEP(make_objects(on, l));
    STEP(turn(on, l, &err));
    wrp_status captured = wrp_capture(on, NULL, step, l, &l->live, &err);
    cr_assert_eq(wrp_capture_query(on), WRP_CAPTURE_NONE);
    STEP(captured);
    STEP(wrp_graph_save(l->live, l->path, NULL, &err));
    STEP(wrp_graph_load(l->device, l->path, &l->loaded, &err));
    STEP(wrp_graph_launch(l->loaded, NULL, &err));
    cr_assert_eq(get_int(l->loaded, "left"), 0);
    return WRP_OK;
}

static wrp_status live_once(const char *object) {
    life l = {.object = object, .path = in_scratch("g")};
    wrp_status status = live_through(&l);
    wrp_graph_release(l.loaded);
    wrp_graph_release(l.live);
    wrp_object_release(l.grid);
    wrp_object_release(l.bvh);
    wrp_object_release(l.mesh);
    wrp_buffer_release(l.slot);
    wrp_buffer_release(l.triangle);
    wrp_buffer_release(l.temporary);
    wrp_buffer_release(l.wrapped);
    wrp_buffer_release(l.left);
    wrp_module_release(l.module);
    wrp_device_release(l.device);
    return status;
}

TEST(out_of_memory, every_failure_is_reported_and_leaks_nothing) {
    const char *object = compile_kernels("basic", "-fPIC -c");
    long blocks = heap.live_blocks;
    OK(live_once(object));
    for (int keep_failing = 0; keep_failing < 2; keep_failing++) {
        heap.keep_failing = keep_failing;
        heap.fail_at = 0;
        do {
            heap.fail_at++;
            heap.allocations = 0;
            heap.has_failed = false;
            wrp_status status = live_once(object);
            cr_assert_eq(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "allocation %ld: %s", (long)heap.fail_at,
                         err.message);
            cr_assert_eq(heap.live_blocks, blocks, "a leak when allocation %ld fails", (long)heap.fail_at);
        } while (heap.has_failed);
        cr_assert_gt(heap.fail_at, 50);
    }
}
