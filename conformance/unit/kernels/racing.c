/* Workloads whose events do not order their work, and one whose events do. */
#include "wrp_workload.h"

WRP_KERNEL(add, 1, (wrp_array, from), (wrp_array, to)) {
    WRP_AT(int32_t, to, 0) += WRP_AT(int32_t, from, 0);
}

WRP_KERNEL(add_through, 1, (wrp_array, pointers)) {
    ++*WRP_AT(int32_t *, pointers, 0);
}

WRP_KERNEL(ignore, 1, (wrp_handle, object)) {}

static wrp_view words(wrp_case *t, const char *name) {
    return wrp_case_input(t, name, WRP_I32, 4);
}

static wrp_view some(wrp_view view, int64_t first, int64_t count, int64_t step) {
    return wrp_view_slice(view, 0, first, count, step);
}

static wrp_arg read_only(wrp_view view) {
    return wrp_arg_read_only(wrp_arg_array(view));
}

/* What follows goes on stream 1. */
static void branch(wrp_case *t) {
    wrp_case_event_record(t, 0);
    wrp_case_stream(t, 1);
    wrp_case_event_wait(t, 0);
}

/* What follows goes on stream 0 again, beside the branch. */
static void leave(wrp_case *t) {
    wrp_case_event_record(t, 1);
    wrp_case_stream(t, 0);
}

static void join(wrp_case *t) {
    wrp_case_event_wait(t, 1);
}

static void produce_and_consume(wrp_case *t, bool waits) {
    wrp_view x = words(t, "x"), y = words(t, "y");
    branch(t);
    wrp_case_fill_byte(t, x, 1);
    leave(t);
    if (waits) join(t);
    WRP_RUN(t, add, (1), read_only(x), y);
    join(t);
}

WRP_WORKLOAD(waits) {
    produce_and_consume(t, true);
}

WRP_WORKLOAD(misses_a_wait) {
    produce_and_consume(t, false);
}

WRP_WORKLOAD(shares_an_argument_with_no_promise) {
    wrp_view x = words(t, "x");
    branch(t);
    WRP_RUN(t, add, (1), x, words(t, "y"));
    leave(t);
    WRP_RUN(t, add, (1), read_only(x), words(t, "z"));
    join(t);
}

WRP_WORKLOAD(breaks_its_promise) {
    WRP_RUN(t, add, (1), words(t, "x"), read_only(some(words(t, "y"), 2, 1, 1)));
}

WRP_WORKLOAD(interleaves) {
    wrp_view x = words(t, "x");
    branch(t);
    wrp_case_fill_byte(t, some(x, 0, 2, 2), 1);
    leave(t);
    wrp_case_fill_byte(t, some(x, 3, 2, -2), 2);
    join(t);
}

WRP_WORKLOAD(races_from_inside_a_child_in_a_body) {
    wrp_view x = words(t, "x"), flag = some(words(t, "flags"), 0, 1, 1);
    branch(t);
    WRP_IF (t, flag) WRP_CHILD(t, "inner") wrp_case_fill_byte(t, x, 1);
    leave(t);
    wrp_case_copy(t, words(t, "y"), wrp_case_wrap(t, x));
    join(t);
}

WRP_WORKLOAD(races_through_a_pointer) {
    wrp_view x = words(t, "x"), pointers = wrp_case_table(t, "pointers", WRP_U64, 1);
    wrp_case_layout(t, pointers, &(wrp_stored_member){0, WRP_STORED_POINTER}, 1, (wrp_arg[]){wrp_arg_array(x)});
    branch(t);
    WRP_RUN(t, add_through, (1), pointers);
    leave(t);
    wrp_case_copy(t, words(t, "y"), x);
    join(t);
}

WRP_WORKLOAD(queries_during_an_update) {
    wrp_object *grid = wrp_case_hash_grid(t, &WRP_SIZED(wrp_hash_grid_desc, .cells = {1, 1, 1}, .capacity = 1));
    branch(t);
    WRP_CALL(t, hash_grid_update, .grid = grid, .points = wrp_case_input(t, "points", WRP_F32, 3), .cell_width = 1);
    leave(t);
    WRP_RUN(t, ignore, (1), wrp_arg_read_only(wrp_arg_handle(grid)));
    join(t);
}

WRP_WORKLOAD(leaves_a_stream_unjoined) {
    branch(t);
    wrp_case_fill_byte(t, words(t, "x"), 1);
}

WRP_WORKLOAD(uses_a_stream_that_never_joined) {
    wrp_case_stream(t, 1);
    wrp_case_fill_byte(t, words(t, "x"), 1);
}

WRP_WORKLOAD(waits_in_a_body_for_an_event_outside) {
    branch(t);
    leave(t);
    WRP_IF (t, some(words(t, "flags"), 0, 1, 1)) join(t);
}
