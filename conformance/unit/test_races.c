/* What counts as a race, in a live graph, a file and `wrp validate`. */
#include "conformance/unit/branches.h"
#include "wrp_kernel.h"

/* `words` is NULL for none. The graph and its file must agree. */
static void expect_race(wrp_graph *graph, const char *words) {
    wrp_file *file;
    REFUSED(wrp_graph_check_races(graph, &err), words ? WRP_RACE : WRP_OK, words);
    OK(wrp_graph_save(graph, in_scratch("g"), NULL, &err));
    OK(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = in_scratch("g")), &file, &err));
    REFUSED(wrp_file_check_races(file, &err), words ? WRP_RACE : WRP_OK, words);
    wrp_file_release(file);
}

static wrp_graph *producer_and_consumer(bool waits) {
    wrp_view middle = INTS(0, 0), out = INTS(0, 0);
    begin();
    wrp_stream *side = fork_stream();
    OK(add(middle, 1));
    if (waits) order(stream, side);
    launch_on(side, "add_from", 2, wrp_arg_array(out), wrp_arg_read_only(wrp_arg_array(middle)));
    join_stream(side);
    OK(wrp_capture_bind(stream, "middle", middle, &err));
    return end();
}

TEST(races, a_missing_wait_names_both_operations) {
    expect_race(producer_and_consumer(true), NULL);
    EXITS(0, "valid", "$WRP validate $T/g");
    expect_race(producer_and_consumer(false),
                "may write bytes 0 to 8 of region 1 ('middle'), which op 6 (launch of 'add_from')");
    CONTAINS(err.message, "race: op 4 (launch of 'add')");
    EXITS(1, "on stream 1 may read, and no event orders them", "$WRP validate $T/g");
    EXITS(1, "\"cause\": \"race\"", "$WRP validate --json $T/g");
    OK(wrp_graph_launch(load(in_scratch("g")), NULL, &err));
}

TEST(races, a_case_with_one_fails_though_its_answers_come_out_right) {
    EXITS(0, "", "mkdir $T/case && cd $T/case && printf '\\1\\0\\0\\0\\1\\0\\0\\0' >ones && echo '%s' >case.json",
          "{\"rounds\": [{\"set\": {}, \"launches\": 1, \"expect\": {\"middle\": \"ones\"}}]}");
    OK(wrp_graph_save(producer_and_consumer(true), in_scratch("case/graph"), NULL, &err));
    EXITS(0, "1 passed", "$WRP verify $T/case");
    OK(wrp_graph_save(producer_and_consumer(false), in_scratch("case/graph"), NULL, &err));
    EXITS(1, "race: op 4 (launch of 'add')", "$WRP verify $T/case");
    EXITS(0, "warning: race: op 4", "$WRP run $T/case/graph --get middle=$T/got && cmp $T/got $T/case/ones");
}

/* Each branch has a target of its own, and is given one of these beside it. The graph is never launched. */
static wrp_graph *side_by_side(wrp_arg left, wrp_arg right) {
    wrp_view targets[] = {INTS(0), INTS(0)};
    begin();
    wrp_stream *side = fork_stream();
    launch_on(stream, "add_from", 1, wrp_arg_array(targets[0]), left);
    launch_on(side, "add_from", 1, wrp_arg_array(targets[1]), right);
    join_stream(side);
    return end();
}

TEST(races, an_argument_counts_by_its_span_and_its_promise) {
    wrp_view x = INTS(0, 0, 0, 0, 0, 0), other = INTS(0, 0, 0);
    wrp_arg all = wrp_arg_array(x), low = wrp_arg_array(wrp_view_slice(x, 0, 0, 3, 1));
    expect_race(side_by_side(wrp_arg_read_only(all), wrp_arg_read_only(all)), NULL);
    expect_race(side_by_side(wrp_arg_read_only(all), all), "may read bytes 0 to 24");
    expect_race(side_by_side(low, wrp_arg_array(wrp_view_slice(x, 0, 5, 3, -1))), NULL);
    expect_race(side_by_side(low, wrp_arg_array(wrp_view_slice(x, 0, 5, 4, -1))), "bytes 8 to 12");
    expect_race(side_by_side(low, wrp_arg_array(wrp_view_with_grad(other, low.view))), "bytes 0 to 12");
    expect_race(side_by_side(wrp_arg_read_only(wrp_arg_struct(&all, 1)), wrp_arg_read_only(all)), NULL);
}

static wrp_view pointer_to(wrp_view target) {
    wrp_view table = wrp_view_retype(INTS(0, 0), WRP_U64, 1);
    OK(wrp_write(stream, table, &(void *){wrp_buffer_pointer(target.buffer)}, sizeof(void *), &err));
    OK(wrp_declare_layout(table, &(wrp_stored_member){0, WRP_STORED_POINTER}, 1, &err));
    return table;
}

TEST(races, stored_pointers_are_followed) {
    wrp_view x = INTS(0), y = INTS(0);
    wrp_arg two_steps = wrp_arg_array(pointer_to(pointer_to(x)));
    expect_race(side_by_side(two_steps, wrp_arg_array(pointer_to(y))), NULL);
    expect_race(side_by_side(two_steps, wrp_arg_read_only(wrp_arg_array(x))), "may write bytes 0 to 4");
    expect_race(side_by_side(wrp_arg_read_only(two_steps), wrp_arg_read_only(wrp_arg_array(x))), NULL);
}

TEST(races, a_table_leads_where_the_one_that_is_copied_over_it_does) {
    wrp_view x = INTS(0), table = pointer_to(INTS(0)), next = pointer_to(x), unmarked = INTS(0, 0);
    begin();
    OK(wrp_copy(stream, unmarked, next, &err));
    OK(wrp_copy(stream, table, unmarked, &err));
    wrp_stream *side = fork_stream();
    OK(add(table, 0));
    OK(wrp_fill_byte(side, x, 1, &err));
    join_stream(side);
    expect_race(end(), "(memset)");
}

TEST(races, pointers_that_cannot_be_followed_are_no_pass) {
    wrp_view table = pointer_to(INTS(0)), outside = INTS(0), late = wrp_view_retype(INTS(0, 0), WRP_U64, 1);
    void *address = wrp_buffer_pointer(outside.buffer);
    begin();
    OK(wrp_write(stream, table, &address, sizeof address, &err));
    join_stream(fork_stream());
    REFUSED(wrp_graph_check_races(end(), &err), WRP_UNSUPPORTED, "writes a plain number over the pointer");
    wrp_graph *graph = side_by_side(wrp_arg_array(table), wrp_arg_array(late));
    OK(wrp_write(stream, table, &address, sizeof address, &err));
    REFUSED(wrp_graph_check_races(graph, &err), WRP_UNSUPPORTED, "leads to no memory of this graph");
    OK(wrp_declare_handles(late, &err));
    REFUSED(wrp_graph_check_races(graph, &err), WRP_UNSUPPORTED, "the capture did not know of");
}

TEST(races, a_stored_array_that_overruns_its_region_is_no_pass) {
    wrp_array too_long = {wrp_buffer_pointer(INTS(0).buffer), .shape = {2}, .strides = {4}, .rank = 1};
    wrp_view table = wrp_view_retype(int_buffer((void *)&too_long, sizeof too_long / 4), WRP_U8, sizeof too_long);
    OK(wrp_declare_layout(table, &(wrp_stored_member){0, WRP_STORED_ARRAY}, 1, &err));
    REFUSED(wrp_graph_check_races(side_by_side(wrp_arg_array(table), wrp_arg_array(INTS(0))), &err), WRP_UNSUPPORTED,
            "overruns the memory");
}

TEST(races, a_kernel_may_write_a_meshs_arrays_through_its_handle) {
    wrp_object *mesh;
    wrp_view corner = INTS(0, 0, 0);
    OK(wrp_mesh_create(stream,
                       &WRP_SIZED(wrp_mesh_desc, .positions = wrp_view_retype(corner, WRP_F32, 1), .indices = corner),
                       &mesh, &err));
    const wrp_arg handles[] = {wrp_arg_read_only(wrp_arg_handle(keep_object(mesh))), wrp_arg_handle(mesh)};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        wrp_view copy = INTS(0, 0, 0);
        begin();
        wrp_stream *side = fork_stream();
        OK(LAUNCH(kernels(), "take_handle", 1, handles[i]));
        OK(wrp_copy(side, copy, corner, &err));
        join_stream(side);
        expect_race(end(), i ? "may write bytes 0 to 12" : NULL);
    }
}

TEST(races, an_update_of_an_object_races_with_a_query) {
    wrp_view corner = wrp_view_retype(INTS(0, 0, 0), WRP_F32, 1);
    wrp_object *bvh;
    OK(wrp_bvh_create(stream, &WRP_SIZED(wrp_bvh_desc, .lowers = corner, .uppers = corner), &bvh, &err));
    begin();
    wrp_stream *side = fork_stream();
    OK(LAUNCH(kernels(), "take_handle", 1, wrp_arg_handle(keep_object(bvh))));
    OK(wrp_bvh_refit(side, &WRP_SIZED(wrp_bvh_refit_desc, .bvh = bvh), &err));
    join_stream(side);
    expect_race(end(), "may read object 0 (a BVH)");
}

static wrp_status add_one(wrp_stream *on, void *view, wrp_error *error) {
    (void)error;
    launch_on(on, "add", 1, wrp_arg_array(*(wrp_view *)view), wrp_arg_i32(1));
    return WRP_OK;
}

TEST(races, one_inside_a_body_is_named_and_order_carries_through_a_third_stream) {
    for (int waits = 0; waits < 2; waits++) {
        wrp_view x = INTS(0), condition = INTS(1);
        begin();
        wrp_stream *writer = fork_stream(), *between = fork_stream();
        OK(wrp_if(writer, condition, add_one, NULL, &x, &err));
        order(writer, between);
        if (waits) order(between, stream);
        OK(wrp_fill_byte(stream, x, 0, &err));
        wrp_stream_release(writer);
        join_stream(between);
        expect_race(end(), waits ? NULL : "(launch of 'add')");
    }
}

TEST(races, rebinding_can_make_one) {
    wrp_view a = INTS(0, 0, 0), b = INTS(0, 0);
    begin();
    wrp_stream *side = fork_stream();
    OK(wrp_fill_byte(stream, wrp_view_slice(a, 0, 2, 1, 1), 1, &err));
    OK(wrp_fill_byte(side, b, 2, &err));
    join_stream(side);
    OK(wrp_capture_bind(stream, "b", b, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "b", wrp_view_slice(a, 0, 0, 2, 1), &err));
    OK(wrp_graph_check_races(graph, &err));
    OK(wrp_graph_rebind(graph, "b", wrp_view_slice(a, 0, 1, 2, 1), &err));
    REFUSED(wrp_graph_check_races(graph, &err), WRP_RACE, "bytes 8 to 12");
}
