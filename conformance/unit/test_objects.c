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
    put_file(in_scratch("wanted"), sealed(wanted, WORDS(1, 1, ARRAY_TYPE(WRP_U64, 1, 1, 4, 0, 0, 0)), NULL, 0));
    EXITS(0,
          "object0: type=mesh vertex_count=3 triangle_count=1 winding=no leaf_size=1 builder=0 positions=r2+0 "
          "indices=r3+0",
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

TEST(objects, so_does_a_copy_of_one_from_memory_that_is_not_marked) {
    wrp_view slot = wrp_view_retype(INTS(0, 0), WRP_U64, 1), source = wrp_view_retype(INTS(0, 0), WRP_U64, 1);
    OK(wrp_declare_handles(slot, &err));
    begin();
    OK(wrp_copy(stream, slot, source, &err));
    wrp_graph *graph = end();
    OK(save(graph));
    OK(wrp_write(stream, source, &(uint64_t){wrp_object_handle(mesh_of(triangle()))}, 8, &err));
    REFUSED(save(graph), WRP_UNSUPPORTED, "op 0 (memcpy): it writes a plain number");
    OK(wrp_declare_handles(source, &err));
    REFUSED(save(graph), WRP_UNSUPPORTED, "region 2 holds handles that the capture did not know of");
    begin();
    OK(wrp_copy(stream, slot, source, &err));
    OK(save(end()));
}

TEST(objects, a_declaration_ends_with_its_buffer) {
    static uint64_t theirs = 5;
    wrp_buffer *buffers[2];
    for (int i = 0; i < 2; i++) OK(wrp_buffer_wrap(device, &theirs, 8, NULL, NULL, &buffers[i], &err));
    OK(wrp_declare_handles(wrp_view_of(buffers[0], WRP_U64), &err));
    for (int i = 0; i < 2; i++) {
        begin();
        OK(wrp_capture_bind(stream, "x", wrp_view_of(buffers[1], WRP_U64), &err));
        cr_assert_eq(save(end()), i ? WRP_OK : WRP_UNSUPPORTED);
        wrp_buffer_release(buffers[i]);
    }
}

TEST(objects, a_mesh_is_wrpx_only_once_its_arrays_do_not_give_it) {
    wrp_mesh_desc desc = triangle();
    wrp_object *refitted = mesh_of(desc);
    wrp_graph *graph = graph_with_argument(mesh_of(desc));
    OK(save(graph));
    EXITS(0, "WRP1 format 15", "$WRP inspect $T/g");
    OK(wrp_mesh_refit(stream, &WRP_SIZED(wrp_mesh_refit_desc, .mesh = refitted), &err));
    OK(save(graph_with_argument(refitted)));
    EXITS(0, "a mesh has been refitted", "$WRP inspect --json $T/g");
    OK(wrp_fill_byte(stream, wrp_view_slice(desc.positions, 0, 8, 1, 1), 1, &err));
    OK(save(graph));
    EXITS(0, "its arrays have changed", "$WRP inspect --json $T/g");
    OK(wrp_fill_byte(stream, desc.indices, 1, &err));
    REFUSED(save(graph), WRP_UNSUPPORTED, "object 0 (a mesh): mesh indices[0] is 16843009");
    desc.indices = wrp_view_slice(INTS(9, 0, 1, 2), 0, 1, 3, 1);
    OK(save(graph_with_argument(mesh_of(desc))));
    EXITS(0, "indices=r2+4", "$WRP inspect $T/g");
    OK(wrp_graph_launch(load(in_scratch("g")), NULL, &err));
}

TEST(objects, memory_under_an_object_cannot_be_rebound) {
    wrp_graph *graph = load(CORPUS "mesh_bound_indices/graph");
    uint64_t size;
    OK(wrp_graph_pointer(graph, "indices", NULL, &size, &err));
    REFUSED(wrp_graph_rebind(graph, "indices", int_buffer(pool_take(&memory, size, 1), size / 4), &err),
            WRP_UNSUPPORTED, "the indices of a mesh");

    wrp_mesh_desc desc = triangle();
    wrp_view other = INTS(0);
    wrp_object *mesh = mesh_of(desc);
    begin();
    OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(mesh)));
    OK(wrp_capture_bind(stream, "other", other, &err));
    REFUSED(wrp_graph_rebind(end(), "other", wrp_view_slice(desc.indices, 0, 2, 1, 1), &err), WRP_UNSUPPORTED,
            "onto the indices");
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
    REFUSED(open_bytes(file_with(sound, 3, 0, nothing)), WRP_MALFORMED,
            "mesh 0 at byte 188, whose indices start at byte 312: mesh indices[2] is 3");
    REFUSED(open_bytes(file_with(sound, 2, 0, WORDS(1, 10, 40, 3, 8, U64(0), U64(2), U64(0x50)))), WRP_MALFORMED,
            "(memtile)");
    REFUSED(open_bytes(file_with(WORDS(MESH(4, 1, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED,
            "positions needs 48 bytes");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, 2, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "indices needs 24 bytes");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, NONE, 1, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "-1 triangles");
    REFUSED(open_bytes(file_with(WORDS(MESH(3, 1, 0, 0x50)), 2, 0, nothing)), WRP_MALFORMED, "positions is absent");
    REFUSED(open_bytes(file_with(JOIN(sound, sound), 2, 0, nothing)), WRP_MALFORMED, "another mesh's");
}

#define COPY(dst, dst_offset, src, src_offset, size) 4, 40, dst, src, U64(dst_offset), U64(src_offset), U64(size)

/* As in an array that Warp allocated during the capture, and cleared or cloned into. */
TEST(objects, a_stale_number_that_is_overwritten_unread_loads_as_zero) {
    wrp_bytes sound = WORDS(MESH(3, 1, 1, 0x50));
    const wrp_bytes accepted[] = {WORDS(2, MEMSET(1, 0, 0, 4), MEMSET(3, 0, 0, 16)), WORDS(1, COPY(3, 8, 3, 0, 8))};
    const wrp_bytes refused[] = {WORDS(1, MEMSET(3, 0, 0, 15)), WORDS(2, COPY(1, 0, 3, 8, 8), MEMSET(3, 0, 0, 16)),
                                 WORDS(1, CONTROL(7, 1, 32, 1, 0, 0), MEMSET(3, 0, 0, 16)),
                                 WORDS(2, CONTROL(7, 1, 40, 1, 0, 0), COPY(1, 0, 3, 8, 8), MEMSET(3, 0, 0, 16))};
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        uint64_t handle;
        OK(wrp_graph_read(load_bytes(file_with(sound, 2, 0x58, accepted[i])), 3, 8, &handle, 8, &err));
        cr_assert_eq(handle, 0);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        REFUSED(open_bytes(file_with(sound, 2, 0x58, refused[i])), WRP_MALFORMED, "handle 0x58");
    REFUSED(open_bytes(file_with(sound, 2, 0, WORDS(1, COPY(3, 0, 2, 0, 8)))), WRP_MALFORMED, "writes a plain number");
}

TEST(objects, slots_that_overlap_anything_and_trees_past_the_limit_are_refused) {
    wrp_bytes file = file_with(WORDS(MESH(3, 1, 1, 0x50)), 2, 0, WORDS(0));
    size_t second_slot = section_offset(file, 1) - 20;
    REFUSED(open_bytes(patched(file, second_slot, WORDS(3, 4))), WRP_MALFORMED,
            "two handles overlap at offset 4 of region 3");
    REFUSED(open_bytes(patched(file, second_slot, WORDS(2, 4))), WRP_MALFORMED, "lies over the indices of a mesh");
    wrp_graph *graph;
    reopen_with_limits((wrp_limits){.region_bytes = 100});
    REFUSED(wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .bytes = file), &graph, &err), WRP_OVER_LIMIT,
            "mesh 0");
    reopen_with_limits((wrp_limits){.handles = 1});
    REFUSED(wrp_graph_load_from(device, &WRP_SIZED(wrp_file_desc, .bytes = file), &graph, &err), WRP_OVER_LIMIT,
            "the limit handles is 1");
}

/* The first patch of this capture's one launch is its mesh's. Moved to the end of the next argument, an array, it
 * leaves the bare address. */
TEST(objects, the_address_of_a_mesh_as_a_plain_number_is_a_warning) {
    wrp_bytes file = contents(CORPUS "mesh_queries/graph.wrp");
    size_t record = section_offset(file, 2) + 4, names = word_at(file, record + 64),
           entries = record + 80 + (names & 0xffff) + (names >> 16);
    size_t arguments = word_at(file, record + 68);
    file = patched(file, entries + 16 * arguments, WORDS(48));
    put_file(in_scratch("graph.wrp"),
             patched(patched(file, entries + 2, (wrp_bytes){"\0", 1}), entries + 18, (wrp_bytes){"\3", 1}));
    EXITS(1, "argument 0 holds the old address of mesh 0 as a plain number",
          "cp -r " CORPUS "mesh_queries/graph_modules $T && $WRP validate --strict $T/graph");
}
