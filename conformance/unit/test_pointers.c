/* Pointers that are stored in memory: what is retained, saved and refused. */
#include "conformance/unit/wire.h"
#include "wrp_kernel.h"

static const wrp_stored_member one_pointer = {0, WRP_STORED_POINTER}, one_array = {0, WRP_STORED_ARRAY};

static int32_t *address_in(wrp_view view, int index) {
    return (int32_t *)wrp_buffer_pointer(view.buffer) + index;
}

static wrp_view stored(const void *element, uint32_t size, const wrp_stored_member *member) {
    wrp_view table = wrp_view_retype(int_buffer(element, size / 4), WRP_U8, size);
    OK(wrp_declare_layout(table, member, 1, &err));
    return table;
}

static wrp_view pointer_to(const void *target) {
    return stored(&target, sizeof target, &one_pointer);
}

static wrp_graph *graph_naming(wrp_view table) {
    begin();
    OK(wrp_capture_bind(stream, "table", table, &err));
    return end();
}

static wrp_status save_as(wrp_graph *graph, const char *name) {
    return wrp_graph_save(graph, in_scratch(name), NULL, &err);
}

static const int32_t *pointer_of(wrp_graph *graph) {
    const int32_t *pointer;
    OK(wrp_graph_get(graph, "table", &pointer, sizeof pointer, &err));
    return pointer;
}

TEST(pointers, a_target_is_retained_and_relocated_and_no_address_is_saved) {
    wrp_buffer *target;
    OK(wrp_alloc(stream, 12, 0, &target, &err));
    OK(wrp_write(stream, wrp_view_of(target, WRP_I32), (int32_t[]){1, 2, 3}, 12, &err));
    wrp_graph *graph = graph_naming(pointer_to((int32_t *)wrp_buffer_pointer(target) + 2));
    wrp_buffer_release(target);
    OK(save_as(graph, "a"));
    OK(save_as(graph_naming(pointer_to(address_in(INTS(1, 2, 3), 2))), "b"));
    OK(save_as(graph_naming(pointer_to(address_in(INTS(1, 2, 3), 1))), "c"));
    EXITS(0, "",
          "cmp $T/a.wrp $T/b.wrp && $WRP upgrade $T/a $T/again && cmp $T/a.wrp $T/again.wrp && $WRP diff $T/a $T/b");
    EXITS(1, "pointer at byte 0: r2+8", "$WRP diff $T/a $T/c");
    EXITS(0, "", "$WRP run $T/a --dump $T/dump && tail -c 8 $T/dump/r1.npy > $T/dumped");
    cr_assert_arr_eq(contents(in_scratch("dumped")).data, &(uint64_t){1 + 8 + 8}, 8);
    const int32_t *loaded = pointer_of(load(in_scratch("a")));
    cr_assert_neq(loaded, pointer_of(graph));
    cr_assert(loaded[-2] == 1 && loaded[0] == 3);
}

TEST(pointers, a_loaded_table_that_is_borrowed_brings_its_targets_along) {
    wrp_view inner = pointer_to(address_in(INTS(77), 0)), table;
    OK(save_as(graph_naming(pointer_to(address_in(inner, 0))), "first"));
    OK(wrp_graph_view(load(in_scratch("first")), "table", &table, &err));
    OK(save_as(graph_naming(table), "second"));
    wrp_buffer_release(table.buffer);
    cr_assert_eq(**(const int32_t *const *)pointer_of(load(in_scratch("second"))), 77);
}

TEST(pointers, a_parent_has_its_childs_though_their_declaration_has_ended) {
    wrp_view table = int_buffer((const int32_t *)&(void *){address_in(INTS(77), 0)}, 2);
    wrp_buffer *wrapped;
    OK(wrp_buffer_wrap(device, address_in(table, 0), 8, NULL, NULL, &wrapped, &err));
    OK(wrp_declare_layout(wrp_view_of(wrapped, WRP_U64), &one_pointer, 1, &err));
    wrp_graph *child = graph_naming(table);
    wrp_buffer_release(wrapped);
    begin();
    OK(wrp_graph_launch(child, NULL, &err));
    OK(save_as(end(), "parent"));
    EXITS(0, "holds=pointers", "$WRP inspect $T/parent");
}

TEST(pointers, one_that_a_load_could_not_restore_is_refused) {
    static int32_t outside;
    wrp_view target = INTS(1, 2), table = pointer_to(address_in(target, 0)), unmarked = INTS(5, 0);
    REFUSED(save_as(graph_naming(pointer_to(&outside)), "g"), WRP_UNSUPPORTED, "leads to no memory of this graph");
    wrp_graph *graph = graph_naming(table);
    REFUSED(wrp_graph_set(graph, "table", &(void *){&outside}, 8, &err), WRP_INVALID_ARGUMENT, "leads to no memory");
    OK(wrp_graph_set(graph, "table", &(void *){address_in(target, 1)}, 8, &err));

    wrp_array too_long = {address_in(target, 0), .shape = {3}, .strides = {4}, .rank = 1};
    REFUSED(save_as(graph_naming(stored(&too_long, sizeof too_long, &one_array)), "g"), WRP_UNSUPPORTED,
            "overruns the memory");
    begin();
    OK(wrp_copy(stream, table, unmarked, &err));
    REFUSED(save_as(end(), "g"), WRP_UNSUPPORTED, "writes a plain number over the pointer");

    graph = graph_naming(unmarked);
    OK(wrp_declare_layout(wrp_view_retype(unmarked, WRP_U64, 1), &one_pointer, 1, &err));
    REFUSED(save_as(graph, "g"), WRP_UNSUPPORTED, "pointers that the capture did not know of");
}

TEST(pointers, a_strided_copy_may_bring_them_only_from_their_like) {
    wrp_view marked = wrp_view_retype(INTS(0, 0, 0, 0, 0, 0, 0, 0), WRP_U64, 1),
             plain = wrp_view_retype(INTS(0, 0, 0, 0), WRP_U64, 1);
    wrp_view even = wrp_view_slice(marked, 0, 0, 2, 2), odd = wrp_view_slice(marked, 0, 1, 2, 2);
    OK(wrp_declare_layout(even, &one_pointer, 1, &err));
    const wrp_view copies[][2] = {{even, wrp_view_slice(even, 0, 1, 2, -1)}, {odd, plain}, {even, plain}, {even, odd}};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        begin();
        OK(wrp_copy(stream, copies[i][0], copies[i][1], &err));
        REFUSED(save_as(end(), "g"), i < 2 ? WRP_OK : WRP_UNSUPPORTED, i < 2 ? NULL : "over the pointer at offset 0");
    }
}

TEST(pointers, memory_cannot_move_while_one_leads_into_it) {
    wrp_view target = INTS(1), table = pointer_to(address_in(target, 0)), other = INTS(2);
    begin();
    OK(wrp_capture_bind(stream, "table", table, &err));
    OK(wrp_capture_bind(stream, "target", target, &err));
    wrp_graph *graph = end();
    REFUSED(wrp_graph_rebind(graph, "target", other, &err), WRP_UNSUPPORTED,
            "the pointer at offset 0 of region 1 leads into it");
    OK(wrp_graph_set(graph, "table", &(void *){NULL}, 8, &err));
    OK(wrp_graph_rebind(graph, "target", other, &err));
}

TEST(pointers, wrong_layouts_are_refused) {
    wrp_view pairs = wrp_view_retype(INTS(0, 0, 0, 0, 0, 0, 0, 0), WRP_U64, 2);
    wrp_graph *graph;
    REFUSED(wrp_declare_layout(pairs, &one_array, 1, &err), WRP_INVALID_ARGUMENT,
            "56 bytes at offset 0 do not fit in an element of 16");
    REFUSED(wrp_declare_layout(pairs, (wrp_stored_member[]){one_pointer, {4, WRP_STORED_HANDLE}}, 2, &err),
            WRP_INVALID_ARGUMENT, "member 1: it overlaps member 0");
    REFUSED(wrp_declare_layout(pairs, &(wrp_stored_member){0}, 1, &err), WRP_UNSUPPORTED, "kind 0 is unknown");
    REFUSED(wrp_declare_layout(wrp_view_slice(pairs, 0, 1, 2, -1), &one_pointer, 1, &err), WRP_INVALID_ARGUMENT,
            "a stride of their size or more");
    OK(wrp_declare_layout(pairs, &one_pointer, 1, &err));
    OK(wrp_declare_handles(wrp_view_retype(pairs, WRP_U64, 1), &err));
    begin();
    OK(wrp_capture_bind(stream, "table", pairs, &err));
    REFUSED(wrp_capture_end(stream, &graph, &err), WRP_INVALID_ARGUMENT, "both a handle and a pointer");
}

/* Region 1 has the pointer, and region 2 holds 5 and 6. */
static wrp_bytes file_with(uint64_t pointer, wrp_bytes slot) {
    return wrpx_file_of(JOIN(WORDS(2, 0, 0, 0, 1, 0, 0), str("table"), WORDS(1, 0, 0, 0, 0, 0, 1), slot),
                        WORDS(2, REGION(1, 8), U64(pointer), REGION(2, 8), 5, 6), WORDS(0));
}

TEST(pointers, a_file_counts_places_from_1_through_all_regions) {
    wrp_bytes slot = WORDS(1, 2, U64(0), U64(0), U64(1));
    cr_assert_eq(*pointer_of(load_bytes(file_with(13, slot))), 6);
    cr_assert_null(pointer_of(load_bytes(file_with(0, slot))));
    OK(open_bytes(file_with(16, slot)));
    REFUSED(open_bytes(file_with(17, slot)), WRP_MALFORMED, "leads past the last region");
    REFUSED(open_bytes(file_with(0, WORDS(1, 2, U64(1), U64(0), U64(1)))), WRP_MALFORMED, "needs 8 bytes at offset 1");
    REFUSED(open_bytes(file_with(0, WORDS(1, 2, U64(0), U64(8), U64(2)))), WRP_MALFORMED, "has room for 1");
    REFUSED(open_bytes(file_with(0, WORDS(1, 9, U64(0), U64(0), U64(1)))), WRP_UNSUPPORTED, "unknown kind 9");
}
