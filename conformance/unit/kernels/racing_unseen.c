/* Races that no search of the listing can see. Only running the streams in another order shows them. */
#include "wrp_workload.h"

static int32_t shared_variable;

WRP_KERNEL(set_variable, 1, (wrp_array, from)) {
    shared_variable = WRP_AT(int32_t, from, 0);
}

WRP_KERNEL(get_variable, 1, (wrp_array, to)) {
    WRP_AT(int32_t, to, 0) = shared_variable;
}

WRP_KERNEL(store_address, 1, (wrp_array, target), (wrp_array, table)) {
    WRP_AT(int32_t *, table, 0) = &WRP_AT(int32_t, target, 0);
}

WRP_KERNEL(add_through_and_forget, 1, (wrp_array, table)) {
    ++*WRP_AT(int32_t *, table, 0); /* NOLINT(clang-analyzer-core.NullDereference): it has one thread */
    WRP_AT(int32_t *, table, 0) = NULL;
}

static void fork_to_stream_1(wrp_case *t) {
    wrp_case_event_record(t, 0);
    wrp_case_stream(t, 1);
    wrp_case_event_wait(t, 0);
}

static void back_to_stream_0(wrp_case *t) {
    wrp_case_event_record(t, 1);
    wrp_case_stream(t, 0);
}

WRP_WORKLOAD(on_a_variable) {
    wrp_view x = wrp_case_input(t, "x", WRP_I32, 1), y = wrp_case_output(t, "y", WRP_I32, 1);
    fork_to_stream_1(t);
    WRP_RUN(t, set_variable, (1), x);
    back_to_stream_0(t);
    WRP_RUN(t, get_variable, (1), y);
    wrp_case_event_wait(t, 1);
}

WRP_WORKLOAD(through_a_pointer_that_a_kernel_stores) {
    wrp_view x = wrp_case_input(t, "x", WRP_I32, 1), y = wrp_case_output(t, "y", WRP_I32, 1);
    wrp_view table = wrp_case_table(t, "table", WRP_U64, 1);
    wrp_case_layout(t, table, &(wrp_stored_member){0, WRP_STORED_POINTER}, 1, NULL);
    WRP_RUN(t, store_address, (1), x, table);
    fork_to_stream_1(t);
    WRP_RUN(t, add_through_and_forget, (1), table);
    back_to_stream_0(t);
    wrp_case_copy(t, y, x);
    wrp_case_event_wait(t, 1);
}
