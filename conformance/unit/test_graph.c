/* Regions, bindings and what a graph keeps alive. */
#include "conformance/unit/harness.h"

static wrp_region_info region_at(wrp_graph *graph, size_t index) {
    wrp_region_info info = WRP_SIZED(wrp_region_info, .id = 0);
    OK(wrp_graph_region(graph, index, &info, &err));
    return info;
}

static void expect_place(wrp_graph *graph, const wrp_buffer *buffer, uint64_t id, uint64_t offset) {
    uint64_t found_id, found_offset;
    OK(wrp_graph_locate(graph, buffer, &found_id, &found_offset, &err));
    cr_assert_eq(found_id, id);
    cr_assert_eq(found_offset, offset);
}

TEST(graph, regions_are_whole_buffers_numbered_by_first_use) {
    wrp_view a = INTS(1, 2, 3), b = INTS(4, 5), unused = INTS(6);
    wrp_buffer *temporary;
    begin();
    OK(add(wrp_view_slice(b, 0, 1, 1, 1), 1));
    OK(wrp_alloc(stream, 100, 0, &temporary, &err));
    OK(add(a, 1));
    OK(add(b, 1));
    wrp_graph *graph = end();
    cr_assert_eq(wrp_graph_region_count(graph), 3);
    expect_place(graph, b.buffer, 1, 0);
    expect_place(graph, temporary, 2, 0);
    expect_place(graph, a.buffer, 3, 0);
    cr_assert(region_at(graph, 0).size == 8 && !region_at(graph, 0).size_only);
    cr_assert(region_at(graph, 1).size == 100 && region_at(graph, 1).size_only);
    uint64_t id, offset;
    REFUSED(wrp_graph_locate(graph, unused.buffer, &id, &offset, &err), WRP_NOT_FOUND, "no region");
    REFUSED(wrp_graph_read(graph, 4, 0, &id, 1, &err), WRP_NOT_FOUND, "no region 4");
    REFUSED(wrp_graph_write(graph, 1, 4, &id, 8, &err), WRP_INVALID_ARGUMENT, "region 1 has 8");
    wrp_buffer_release(temporary);
}

TEST(graph, overlapping_spans_merge_in_every_order_and_touching_ones_do_not) {
    static const uint64_t spans[5][2] = {{0, 10}, {8, 12}, {19, 11}, {2, 3}, {30, 6}};
    static _Alignas(16) uint8_t block[40];
    wrp_buffer *wrapped[5];
    for (int i = 0; i < 5; i++)
        OK(wrp_buffer_wrap(device, block + spans[i][0], spans[i][1], NULL, NULL, &wrapped[i], &err));
    for (int permutation = 0; permutation < 120; permutation++) {
        int order[] = {0, 1, 2, 3, 4};
        begin();
        for (int left = 5, rest = permutation; left; rest /= left--) {
            OK(wrp_fill_byte(stream, wrp_view_of(wrapped[order[rest % left]], WRP_U8), 1, &err));
            order[rest % left] = order[left - 1];
        }
        wrp_graph *graph = end();
        uint64_t merged = permutation % 5 == 4 ? 2 : 1;
        cr_assert_eq(wrp_graph_region_count(graph), 2);
        cr_assert_eq(region_at(graph, merged - 1).size, 30);
        for (int i = 0; i < 4; i++) expect_place(graph, wrapped[i], merged, spans[i][0]);
        expect_place(graph, wrapped[4], 3 - merged, 0);
    }
    for (int i = 0; i < 5; i++) wrp_buffer_release(wrapped[i]);
}

TEST(graph, a_region_has_contents_unless_an_allocation_covers_all_of_it) {
    wrp_buffer *temporary, *longer;
    begin();
    OK(wrp_alloc(stream, 8, 0, &temporary, &err));
    OK(wrp_buffer_wrap(device, wrp_buffer_pointer(temporary), 9, NULL, NULL, &longer, &err));
    OK(wrp_fill_byte(stream, wrp_view_bytes(longer, 0, 1), 1, &err));
    OK(wrp_capture_pause(stream, &err));
    REFUSED(wrp_fill_byte(stream, wrp_view_bytes(longer, 0, 1), 1, &err), WRP_BAD_STATE, "no contents until");
    wrp_region_info region = region_at(end(), 0);
    cr_assert(region.size == 9 && !region.size_only);
    wrp_buffer_release(longer);
    wrp_buffer_release(temporary);
}

static void count_release(void *count) {
    ++*(int *)count;
}

TEST(graph, wrapped_memory_is_given_back_with_the_last_reference) {
    int32_t theirs = 1;
    int releases = 0;
    wrp_buffer *wrapped;
    wrp_graph *graph;
    OK(wrp_buffer_wrap(device, &theirs, sizeof theirs, count_release, &releases, &wrapped, &err));
    wrp_view view = wrp_view_of(wrapped, WRP_I32);
    OK(wrp_capture(stream, NULL, count_down, &view, &graph, &err));
    wrp_buffer_release(wrapped);
    wrp_graph_release(wrp_graph_retain(graph));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert(releases == 0 && theirs == 0);
    wrp_graph_release(graph);
    cr_assert_eq(releases, 1);
}

TEST(graph, it_outlives_every_other_reference_to_its_device_module_and_buffers) {
    wrp_view value = INTS(5);
    wrp_graph *graph;
    begin();
    OK(add(value, 2));
    OK(wrp_capture_bind(stream, "value", value, &err));
    OK(wrp_capture_end(stream, &graph, &err));
    reopen_device((wrp_device_options){0});
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "value"), 7);
    REFUSED(wrp_graph_launch(graph, stream, &err), WRP_INVALID_ARGUMENT, "different devices");
    wrp_graph_release(graph);
}

TEST(graph, bindings_are_listed_set_got_and_pointed_at) {
    wrp_view b = INTS(1), a = INTS(2, 3);
    void *pointer;
    uint64_t size;
    begin();
    OK(wrp_capture_bind(stream, "b", b, &err));
    OK(wrp_capture_bind(stream, "größe", (wrp_view){0}, &err));
    OK(wrp_capture_bind(stream, "a", a, &err));
    OK(wrp_capture_bind(stream, "b", b, &err));
    wrp_graph *graph = end();
    cr_assert_eq(wrp_graph_binding_count(graph), 3);
    cr_assert_str_eq(wrp_graph_binding_name(graph, 0), "a");
    cr_assert_null(wrp_graph_binding_name(graph, 3));
    OK(wrp_graph_set(graph, "b", &(int32_t){9}, 4, &err));
    cr_assert_eq(peek(b, 0), 9);
    OK(wrp_graph_pointer(graph, "a", &pointer, &size, &err));
    cr_assert(pointer == wrp_buffer_pointer(a.buffer) && size == 8);
    OK(wrp_graph_pointer(graph, "größe", &pointer, &size, &err));
    cr_assert(!pointer && !size);
    OK(wrp_graph_set(graph, "größe", NULL, 0, &err));
    REFUSED(wrp_graph_set(graph, "a", &size, 4, &err), WRP_INVALID_ARGUMENT, "'a' has 8 bytes, not 4");
    REFUSED(wrp_graph_get(graph, "c", &size, 4, &err), WRP_NOT_FOUND, "the graph has 'a', 'b', 'größe'");
}

TEST(graph, a_binding_that_a_file_could_not_hold_is_refused) {
    wrp_view a = INTS(1, 2), b = INTS(3);
    wrp_graph *graph;
    begin();
    OK(wrp_capture_bind(stream, "x", a, &err));
    OK(wrp_capture_bind(stream, "x", b, &err));
    REFUSED(wrp_capture_end(stream, &graph, &err), WRP_INVALID_ARGUMENT, "'x' was given to two regions");
    begin();
    OK(wrp_capture_bind(stream, "x", wrp_view_slice(a, 0, 0, 1, 1), &err));
    OK(wrp_capture_bind(stream, "x", wrp_view_slice(a, 0, 1, 1, 1), &err));
    REFUSED(wrp_capture_end(stream, &graph, &err), WRP_INVALID_ARGUMENT, "'x' was given to two regions, views");
    static const char *const not_utf8[] = {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a\xe2\x82"};
    for (size_t i = 0; i < COUNT_OF(not_utf8); i++) {
        begin();
        REFUSED(wrp_capture_bind(stream, not_utf8[i], a, &err), WRP_INVALID_ARGUMENT, "not UTF-8");
        REFUSED(wrp_capture_end(stream, &graph, &err), WRP_INVALID_ARGUMENT, "not UTF-8");
    }
}

TEST(graph, a_loop_counter_alternates_between_buffers_with_no_rebuild) {
    wrp_view captured = INTS(77), both = INTS(0, 0);
    begin();
    OK(wrp_while(stream, captured, count_down, &captured, &err));
    OK(wrp_capture_bind(stream, "left", captured, &err));
    wrp_graph *live = end();
    OK(wrp_graph_save(live, in_scratch("g"), NULL, &err));
    wrp_graph *graphs[] = {live, load(in_scratch("g"))};
    for (int turn = 0; turn < 12; turn++) {
        wrp_graph *graph = graphs[turn / 6];
        OK(wrp_write(stream, both, (int32_t[]){3, 3}, 8, &err));
        OK(wrp_graph_rebind(graph, "left", wrp_view_slice(both, 0, turn % 2, 1, 1), &err));
        OK(wrp_graph_launch(graph, NULL, &err));
        cr_assert(peek(both, turn % 2) == 0 && peek(both, 1 - turn % 2) == 3);
        cr_assert_eq(wrp_graph_builds(graph), 1);
    }
    cr_assert_eq(peek(captured, 0), 77);
    REFUSED(wrp_graph_rebind(live, "left", both, &err), WRP_INVALID_ARGUMENT, "has 4 bytes, not 8");
    for (int i = 0; i < 2; i++)
        REFUSED(wrp_graph_rebind(graphs[i], "left", wrp_view_bytes(both.buffer, 1, 4), &err), WRP_INVALID_ARGUMENT,
                "aligned to 4");
}

TEST(graph, a_loaded_graph_takes_any_view_that_is_aligned_for_its_type) {
    wrp_graph *graph = load(CORPUS "if_else/graph");
    wrp_view large = int_buffer((int32_t[13]){0}, 13), shifted = wrp_view_slice(large, 0, 1, 12, 1);
    OK(wrp_graph_rebind(graph, "x", shifted, &err));
    REFUSED(wrp_graph_rebind(graph, "x", wrp_view_retype(shifted, WRP_F64, 1), &err), WRP_INVALID_ARGUMENT,
            "not aligned for f64");
}

TEST(graph, an_alias_made_by_rebinding_runs_but_is_not_saved) {
    wrp_view target = INTS(1), source = INTS(10);
    begin();
    OK(LAUNCH(kernels(), "add_from", 1, wrp_arg_array(target), wrp_arg_array(source)));
    OK(wrp_capture_bind(stream, "target", target, &err));
    OK(wrp_capture_bind(stream, "source", source, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "source", target, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(peek(target, 0), 2);
    REFUSED(wrp_graph_save(graph, in_scratch("g"), NULL, &err), WRP_UNSUPPORTED,
            "'source' was pointed at memory of region 1");
    OK(wrp_graph_rebind(graph, "target", source, &err));
    OK(wrp_graph_save(graph, in_scratch("g"), NULL, &err));
    wrp_graph *loaded = load(in_scratch("g"));
    OK(wrp_graph_launch(loaded, NULL, &err));
    cr_assert_eq(get_int(loaded, "target"), 12);
}

TEST(graph, rebound_regions_are_saved_exactly_when_they_share_no_element) {
    const char *names[] = {"one", "two", "four"};
    wrp_view own[] = {INTS(0), INTS(0, 0), INTS(0, 0, 0, 0)}, room = INTS(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    begin();
    for (int i = 0; i < 3; i++) OK(wrp_capture_bind(stream, names[i], own[i], &err));
    wrp_graph *graph = end();
    wrp_save_options quick = WRP_SIZED(wrp_save_options, .flags = WRP_SAVE_NO_SYNC);
    for (int places = 0; places < 7 * 7 * 7; places++) {
        unsigned taken = 0, shared = 0;
        for (int i = 0, rest = places; i < 3; i++, rest /= 7) {
            int first = rest % 7, count = 1 << i;
            unsigned elements = ((1U << count) - 1) << first;
            OK(wrp_graph_rebind(graph, names[i], wrp_view_slice(room, 0, first, count, 1), &err));
            shared |= taken & elements;
            taken |= elements;
        }
        cr_assert_eq(wrp_graph_save(graph, in_scratch("g"), &quick, &err), shared ? WRP_UNSUPPORTED : WRP_OK,
                     "places %d", places);
    }
}

TEST(graph, a_launch_allocates_nothing) {
    wrp_graph *graph = load(CORPUS "while_loop/graph");
    OK(wrp_graph_set(graph, "left", &(int32_t){5}, 4, &err));
    long before = heap.allocations;
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(heap.allocations, before);
    cr_assert_eq(get_int(graph, "trips"), 5);
}

TEST(graph, host_memory_moves_only_to_host_memory) {
    wrp_buffer *host[2];
    for (size_t i = 0; i < COUNT_OF(host); i++) OK(wrp_alloc(stream, 4, WRP_ALLOC_HOST, &host[i], &err));
    begin();
    OK(wrp_capture_bind(stream, "x", wrp_view_of(host[0], WRP_I32), &err));
    wrp_graph *graph = end();
    REFUSED(wrp_graph_rebind(graph, "x", INTS(0), &err), WRP_INVALID_ARGUMENT, "is host memory");
    OK(wrp_graph_rebind(graph, "x", wrp_view_of(host[1], WRP_I32), &err));
    for (size_t i = 0; i < COUNT_OF(host); i++) wrp_buffer_release(host[i]);
}
