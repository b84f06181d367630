/* Objects and handles: what is retained, saved and refused. */
#include "conformance/unit/wire.h"

static wrp_view as_floats(wrp_view view) {
    return wrp_view_retype(view, WRP_F32, 1);
}

static wrp_mesh_desc triangle(void) {
    return WRP_SIZED(wrp_mesh_desc, .positions = as_floats(INTS(0, 0, 0, 0, 0, 0, 0, 0, 0)), .indices = INTS(0, 1, 2));
}

static wrp_object *mesh_of(wrp_mesh_desc desc) {
    wrp_object *mesh;
    OK(wrp_mesh_create(stream, &desc, &mesh, &err));
    return keep_object(mesh);
}

static wrp_graph *graph_with_argument(wrp_object *object) {
    begin();
    OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(object)));
    return end();
}

static wrp_status save(wrp_graph *graph) {
    return wrp_graph_save(graph, in_scratch("g"), NULL, &err);
}

TEST(objects, wrong_descriptions_are_refused) {
    wrp_object *made;
    wrp_mesh_desc desc = triangle();
    wrp_view three = as_floats(INTS(0, 0, 0));
    desc.indices = INTS(0, 3, 1);
    REFUSED(wrp_mesh_create(stream, &desc, &made, &err), WRP_INVALID_ARGUMENT,
            "mesh indices[1] is 3, and there are 3 vertices");
    desc.indices = INTS(0, 1);
    REFUSED(wrp_mesh_create(stream, &desc, &made, &err), WRP_INVALID_ARGUMENT, "indices must be a multiple of 3 i32");
    desc = triangle();
    desc.velocities = three;
    REFUSED(wrp_mesh_create(stream, &desc, &made, &err), WRP_INVALID_ARGUMENT, "3 positions and 1 velocities");
    REFUSED(wrp_bvh_create(stream, &WRP_SIZED(wrp_bvh_desc, .lowers = three, .uppers = desc.positions), &made, &err),
            WRP_INVALID_ARGUMENT, "1 lowers and 3 uppers");
    REFUSED(wrp_hash_grid_create(stream, &WRP_SIZED(wrp_hash_grid_desc, .cells = {4, 0, 4}), &made, &err),
            WRP_INVALID_ARGUMENT, "a cell on each axis");
    cr_assert_null(made);
    REFUSED(wrp_declare_handles(INTS(0, 0), &err), WRP_INVALID_ARGUMENT, "must be u64");

    OK(wrp_hash_grid_create(stream, &WRP_SIZED(wrp_hash_grid_desc, .cells = {1, 1, 1}, .capacity = 2), &made, &err));
    wrp_hash_grid_update_desc update =
        WRP_SIZED(wrp_hash_grid_update_desc, .grid = keep_object(made), .points = desc.positions);
    REFUSED(wrp_hash_grid_update(stream, &update, &err), WRP_INVALID_ARGUMENT, "cell_width is 0");
    update.cell_width = 1;
    REFUSED(wrp_hash_grid_update(stream, &update, &err), WRP_INVALID_ARGUMENT,
            "3 points are more than the grid's capacity of 2");
    REFUSED(wrp_bvh_refit(stream, &WRP_SIZED(wrp_bvh_refit_desc, .bvh = made), &err), WRP_INVALID_ARGUMENT,
            "a hash grid, not a BVH");
    REFUSED(wrp_bvh_rebuild(stream, &WRP_SIZED(wrp_bvh_rebuild_desc, .bvh = NULL), &err), WRP_INVALID_ARGUMENT,
            "bvh: it is NULL");
}

TEST(objects, making_one_cannot_be_recorded) {
    wrp_mesh_desc desc = triangle();
    wrp_object *mesh;
    begin();
    OK(wrp_capture_pause(stream, &err));
    mesh_of(desc);
    OK(wrp_capture_resume(stream, &err));
    REFUSED(wrp_mesh_create(stream, &desc, &mesh, &err), WRP_UNSUPPORTED, "making an object cannot be recorded");
    cr_assert_eq(wrp_capture_query(stream), WRP_CAPTURE_FAILED);
    wrp_capture_abort(stream);
}

TEST(objects, a_mesh_and_its_slots_are_saved_as_the_specification_says) {
    wrp_object *mesh = mesh_of(triangle());
    wrp_view slots = wrp_view_retype(INTS(7, 7, 0, 0, 7, 7, 0, 0), WRP_U64, 1),
             second = wrp_view_slice(slots, 0, 3, 1, 1);
    OK(wrp_write(stream, second, &(uint64_t){wrp_object_handle(mesh)}, 8, &err));
    OK(wrp_declare_handles(wrp_view_slice(slots, 0, 1, 2, 2), &err));
    begin();
    OK(wrp_capture_bind(stream, "s", slots, &err));
    OK(save(end()));
    wrp_bytes wanted = wrp_file_of(JOIN(WORDS(15, 0, 0, 0, 1, 1, 1), str("s"), WORDS(1),
                                        WORDS(3, 1, 0x10000, 2, 3, 0, U64(1)), WORDS(1, U64(8), U64(16))),
                                   WORDS(3, REGION(1, 32), 7, 7, 0, 0, 7, 7, U64(1), REGION(2, 36), 0, 0, 0, 0, 0, 0, 0,
                                         0, 0, REGION(3, 12), 0, 1, 2),
                                   WORDS(0));
    put_file(in_scratch("wanted"), wanted);
    EXITS(0, "object0: type=mesh vertex_count=3 triangle_count=1 winding=no positions=r2+0 indices=r3+0",
          "cmp $T/wanted $T/g.wrp && $WRP inspect $T/g");
}

TEST(objects, a_stored_handle_with_no_object_fails_the_save_and_cannot_be_set) {
    wrp_object *held = mesh_of(triangle()), *stranger = mesh_of(triangle());
    wrp_view slot = wrp_view_retype(INTS(0, 0), WRP_U64, 1);
    OK(wrp_declare_handles(slot, &err));
    OK(wrp_write(stream, slot, &(uint64_t){wrp_object_handle(held)}, 8, &err));
    begin();
    OK(wrp_capture_bind(stream, "slot", slot, &err));
    wrp_graph *graph = end();
    cr_assert(wrp_graph_object_count(graph) == 1 && wrp_graph_object(graph, 0) == held && !wrp_graph_object(graph, 1));
    REFUSED(wrp_graph_set(graph, "slot", &(uint64_t){wrp_object_handle(stranger)}, 8, &err), WRP_INVALID_ARGUMENT,
            "belongs to no object of this graph");
    REFUSED(wrp_graph_write(graph, 1, 1, "\xff\xff", 2, &err), WRP_INVALID_ARGUMENT,
            "belongs to no object of this graph");
    OK(save(graph));
    OK(wrp_write(stream, slot, &(uint64_t){wrp_object_handle(stranger)}, 8, &err));
    REFUSED(save(graph), WRP_UNSUPPORTED, "region 1, offset 0: handle 0x");

    uint64_t handle;
    wrp_graph *loaded = load(in_scratch("g"));
    OK(wrp_graph_get(loaded, "slot", &handle, 8, &err));
    cr_assert(handle == wrp_object_handle(wrp_graph_object(loaded, 0)) && handle != wrp_object_handle(held));
}

/* Regions are saved in pieces of 256 KiB. */
TEST(objects, a_handle_that_straddles_two_pieces_is_translated_whole) {
    enum {
        PIECE = 256 << 10
    };
    wrp_view large = int_buffer(pool_take(&memory, PIECE + 16, 1), PIECE / 4 + 4);
    wrp_view slot = wrp_view_retype(wrp_view_bytes(large.buffer, PIECE - 3, 8), WRP_U64, 1);
    uint64_t handle = wrp_object_handle(mesh_of(triangle()));
    OK(wrp_write(stream, slot, &handle, 8, &err));
    OK(wrp_declare_handles(slot, &err));
    begin();
    OK(wrp_capture_bind(stream, "large", large, &err));
    OK(save(end()));
    wrp_graph *loaded = load(in_scratch("g"));
    OK(wrp_graph_read(loaded, 1, PIECE - 3, &handle, 8, &err));
    cr_assert_eq(handle, wrp_object_handle(wrp_graph_object(loaded, 0)));
}

TEST(objects, a_recorded_write_of_a_handle_fails_the_save_and_one_of_zeros_does_not) {
    wrp_view slots = wrp_view_retype(INTS(0, 0, 0, 0), WRP_U64, 1);
    uint64_t words[] = {5, 0};
    OK(wrp_declare_handles(wrp_view_slice(slots, 0, 1, 1, 1), &err));
    for (int i = 0; i < 2; i++, words[1] = wrp_object_handle(mesh_of(triangle()))) {
        begin();
        OK(wrp_write(stream, slots, words, sizeof words, &err));
        if (i)
            REFUSED(save(end()), WRP_UNSUPPORTED, "op 0 (write): it writes a plain number over the handle at offset 8");
        else
            OK(save(end()));
    }
}

TEST(objects, a_mesh_that_a_load_would_not_reproduce_fails_the_save) {
    wrp_mesh_desc desc = triangle();
    wrp_graph *graph = graph_with_argument(mesh_of(desc));
    OK(save(graph));
    OK(wrp_fill_byte(stream, wrp_view_slice(desc.positions, 0, 8, 1, 1), 1, &err));
    REFUSED(save(graph), WRP_UNSUPPORTED, "have changed since its tree was built");
    desc.indices = wrp_view_slice(INTS(9, 0, 1, 2), 0, 1, 3, 1);
    REFUSED(save(graph_with_argument(mesh_of(desc))), WRP_UNSUPPORTED, "a mesh's indices start at offset 4");
}

TEST(objects, memory_under_an_object_cannot_be_rebound) {
    wrp_graph *graph = load(CORPUS "mesh_bound_indices/graph");
    uint64_t size;
    OK(wrp_graph_pointer(graph, "indices", NULL, &size, &err));
    REFUSED(wrp_graph_rebind(graph, "indices", int_buffer(pool_take(&memory, size, 1), size / 4), &err),
            WRP_UNSUPPORTED, "the indices of a mesh");
}

TEST(objects, indices_with_no_binding_are_checked_once_they_have_been_written) {
    OK(save(graph_with_argument(mesh_of(triangle()))));
    wrp_graph *graph = load(in_scratch("g"));
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_graph_write(graph, 2, 8, &(int32_t){-1}, 4, &err));
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUN_FAILED, "op 0 (launch of 'take_handle')");
}

#define MESH(vertices, triangles, positions, handle) vertices, triangles, 0x10000, positions, 2, 0, U64(handle)

static wrp_bytes file_with(wrp_bytes meshes, uint32_t last_index, uint64_t stored, wrp_bytes operations) {
    return wrp_file_of(
        JOIN(WORDS(15, 0, 0, 0, 0, (uint32_t)meshes.size / 32, 2), meshes, WORDS(3, U64(0), U64(8), 3, U64(8), U64(0))),
        WORDS(3, SIZE_ONLY_REGION(1, 36), REGION(2, 12), 0, 1, last_index, REGION(3, 16), U64(0), U64(stored)),
        operations);
}

TEST(objects, a_file_with_a_bad_mesh_or_a_stale_handle_is_refused) {
    wrp_bytes sound = WORDS(MESH(3, 1, 1, 0x50)), nothing = WORDS(0);
    uint64_t handle;
    /* Two slots mark this handle, and it must be translated once. */
    wrp_graph *graph = load_bytes(file_with(sound, 2, 0x50, nothing));
    OK(wrp_graph_read(graph, 3, 8, &handle, 8, &err));
    cr_assert_eq(handle, wrp_object_handle(wrp_graph_object(graph, 0)));
    /* Warp writes slots for a struct with a handle member even if there is no mesh. */
    load_bytes(file_with((wrp_bytes){0}, 2, 0, nothing));

    REFUSED(open_bytes(file_with(sound, 2, 0x58, nothing)), WRP_MALFORMED,
            "region 3, offset 8: handle 0x58 belongs to no object");
    REFUSED(open_bytes(file_with(sound, 3, 0, nothing)), WRP_MALFORMED, "mesh 0: mesh indices[2] is 3");
    REFUSED(open_bytes(file_with(sound, 2, 0, WORDS(1, 10, 40, 3, 8, U64(0), U64(2), U64(0x50)))), WRP_MALFORMED,
            "(memtile)");
    REFUSED(open_bytes(file_with(WORDS(MESH(4, 1, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED,
            "positions needs 48 bytes");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, 2, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "indices needs 24 bytes");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, NONE, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "-1 triangles");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, 1, 0, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "positions is absent");
    REFUSED(open_bytes(file_with(JOIN(sound, sound), 2, 0, nothing)), WRP_MALFORMED, "another mesh's");
}
