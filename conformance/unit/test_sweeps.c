/* Fails each allocation of a whole life cycle in turn, once and for good, and then each call on a file. */
#include "conformance/unit/failing_io.h"
#include "conformance/unit/wrpx_life.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>

typedef struct life {
    const char *object, *path, *cache;
    bool has_saved;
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
    STEP(wrp_device_open(&WRP_SIZED(wrp_device_options, .allocator = &counting_allocator, .cache_dir = l->cache),
                         &l->device, &err));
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
    l->has_saved = true;
    STEP(wrp_file_link(l->device, &WRP_SIZED(wrp_file_desc, .path = l->path), &err));
    STEP(wrp_graph_load(l->device, l->path, &l->loaded, &err));
    STEP(wrp_graph_launch(l->loaded, NULL, &err));
    cr_assert_eq(get_int(l->loaded, "left"), 0);
    return WRP_OK;
}

static void release_all(life l) {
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
}

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

typedef struct sweep {
    life first;
    wrp_bytes old_file, new_file;
    long blocks;
    size_t descriptors;
} sweep;

/* Each life saves over a capture from Warp. */
static sweep begin_sweep(void) {
    sweep all = {.first = {.object = compile_kernels("basic", "-fPIC -c"),
                           .path = in_scratch("graph.wrp"),
                           .cache = in_scratch("cache")},
                 .old_file = contents(CORPUS "launch_simple/graph.wrp")};
    EXITS(0, "", "cp -r " CORPUS "launch_simple/graph_modules $T/ && mkdir $T/tmp");
    setenv("TMPDIR", in_scratch("tmp"), true);
    life l = all.first;
    OK(live_through(&l));
    release_all(l);
    all.new_file = contents(l.path);
    all.blocks = heap.live_blocks;
    all.descriptors = count_files("/proc/self/fd/*");
    return all;
}

static wrp_status live_once(const sweep *all, long failing_allocation, long failing_call) {
    life l = all->first;
    put_file(l.path, all->old_file);
    heap.allocations = io.calls = 0;
    heap.has_failed = false;
    io.failed = NULL;
    heap.fail_at = failing_allocation;
    io.fail_at = failing_call;
    wrp_status status = live_through(&l);
    release_all(l);
    heap.fail_at = io.fail_at = 0;

    long at = failing_allocation + failing_call;
    cr_assert_eq(heap.live_blocks, all->blocks, "a leak after failure %ld", at);
    cr_assert_eq(count_files("/proc/self/fd/*"), all->descriptors, "an open file after failure %ld", at);
    cr_assert_eq(count_files(in_scratch("{.wrp-*,*/.wrp-*,tmp/*}")), 0, "a temporary file after failure %ld", at);
    wrp_bytes found = contents(l.path), wanted = l.has_saved ? all->new_file : all->old_file;
    cr_assert(found.size == wanted.size && memcmp(found.data, wanted.data, found.size) == 0,
              "the wrong file after failure %ld", at);
    wrp_file *file;
    wrp_error refusal;
    cr_assert_eq(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = l.path), &file, &refusal), WRP_OK,
                 "after failure %ld: %s", at, refusal.message);
    wrp_file_release(file);
    return status;
}

TEST(sweeps, every_failed_allocation_is_reported_and_loses_nothing) {
    sweep all = begin_sweep();
    for (int keep_failing = 0; keep_failing < 2; keep_failing++) {
        long at = 0;
        heap.keep_failing = keep_failing;
        do {
            wrp_status status = live_once(&all, ++at, 0);
            cr_assert_eq(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "allocation %ld: %s", at, err.message);
            if (heap.has_failed) CONTAINS(err.message, "out of memory");
        } while (heap.has_failed);
        cr_assert_gt(at, 100);
    }
}

TEST(sweeps, so_is_every_one_of_what_only_wrpx_holds) {
    const char *object = compile_kernels("basic", "-fPIC -c"), *path = in_scratch("g");
    long at = 0, blocks = heap.live_blocks;
    do {
        heap.has_failed = false;
        heap.allocations = 0;
        heap.fail_at = ++at;
        wrp_status status =
            live_wrpx_life(&WRP_SIZED(wrp_device_options, .allocator = &counting_allocator), object, path);
        cr_assert_eq(status, heap.has_failed ? WRP_NO_MEMORY : WRP_OK, "allocation %ld: %s", at, err.message);
        cr_assert_eq(heap.live_blocks, blocks, "a leak after allocation %ld", at);
    } while (heap.has_failed);
    heap.fail_at = 0;
    cr_assert_gt(at, 100);
}

/* A failure to use the cache, or to sync a folder, is no failure of the call. */
TEST(sweeps, every_failed_call_on_a_file_is_reported_or_harmless_and_loses_nothing) {
    sweep all = begin_sweep();
    const char *reported = "";
    for (int keep_failing = 0; keep_failing < 2; keep_failing++) {
        long at = 0;
        io.keep_failing = keep_failing;
        do {
            remove_folder(all.first.cache);
            wrp_status status = live_once(&all, 0, ++at);
            if (status == WRP_OK) continue;
            cr_assert(io.failed && (status == WRP_IO_FAILED || status == WRP_UNAVAILABLE), "call %ld: %s", at,
                      err.message);
            CONTAINS(err.message, strerror(EIO));
            reported = pool_format(&memory, "%s %s,", reported, io.failed);
        } while (io.failed);
    }
    for (const char *const *function = failing_functions; *function; function++)
        CONTAINS(reported, pool_format(&memory, " %s,", *function));
}

TEST(sweeps, interrupted_and_short_reads_change_nothing) {
    sweep all = begin_sweep();
    io.stutters = true;
    OK(live_once(&all, 0, 0));
    cr_assert_gt(io.calls, 1000);
}
