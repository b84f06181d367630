/* Arrays, pointers and handles that are stored in memory, and arguments that have names. */
#include "common.h"

typedef struct record {
    int64_t weight;
    wrp_array terms;
    int32_t *total;
} record;

static const wrp_stored_member record_members[] = {{offsetof(record, terms), WRP_STORED_ARRAY},
                                                   {offsetof(record, total), WRP_STORED_POINTER}};

/* `values` has each record's array and pointer. */
static wrp_view as_records(wrp_case *t, wrp_view words, const wrp_arg *values) {
    return wrp_case_layout(t, wrp_view_retype(words, WRP_U64, sizeof(record) / 8), record_members, 2, values);
}

/* Every weight is 2. */
static wrp_view two_records(wrp_case *t, wrp_view (*declare)(wrp_case *, const char *, wrp_type, int64_t),
                            wrp_view first_terms, wrp_view first_total, wrp_view second_terms, wrp_view second_total) {
    wrp_arg values[] = {wrp_arg_array(first_terms), wrp_arg_array(first_total), wrp_arg_array(second_terms),
                        wrp_arg_array(second_total)};
    return as_records(t, wrp_case_range(t, declare(t, "records", WRP_U64, 2 * sizeof(record) / 8), 2, 2), values);
}

static wrp_view one_to_four(wrp_case *t, const char *label) {
    return WRP_VALUES(t, wrp_case_table(t, label, WRP_I32, 4), int32_t, 1, 2, 3, 4);
}

/* Its terms as decimal digits, times its weight. */
WRP_FUNCTION int32_t value_of(const record *r) {
    int32_t number = 0;
    for (int32_t i = 0; i < r->terms.shape[0]; i++) number = 10 * number + I32(r->terms, i);
    return (int32_t)r->weight * number;
}

WRP_KERNEL(total_each, 1, (wrp_array, records)) {
    const record *r = &WRP_AT(record, records, tid[0]);
    if (r->total) *r->total += value_of(r);
}

WRP_WORKLOAD(structs_that_hold_arrays) {
    wrp_view x = GIVEN(t, "x", 3, 1, 2, 3, 4, 3, 2), totals = KEPT(t, "totals", 2, 0, 1000);
    WRP_RUN(t, total_each, (2),
            two_records(t, wrp_case_table, part(x, 1, 2), entry(totals, 0), wrp_view_slice(x, 0, 2, 3, -1),
                        entry(totals, 1)));
    WRP_EXPECT(t, 0, totals, int32_t, 46, 1642);
    WRP_EXPECT(t, 1, totals, int32_t, 110, 2110);
}

/* Neither target has a binding or is an argument, and the workload lets go of both after the capture. */
WRP_WORKLOAD(targets_that_nothing_else_names) {
    wrp_case_options(t, WRP_CASE_REUSED_MEMORY | WRP_CASE_WARMED_UP | WRP_CASE_DAMAGED_FILES);
    wrp_view terms = one_to_four(t, "terms"), totals = one_to_four(t, "totals");
    WRP_RUN(t, total_each, (2),
            two_records(t, wrp_case_table, terms, entry(totals, 3), WRP_NULL_ARRAY, WRP_NULL_ARRAY));
    WRP_EXPECT(t, 0, totals, int32_t, 1, 2, 3, 4940);
}

/* The host writes the pointers again before each round, with the addresses that the graph has then. */
WRP_WORKLOAD(set_by_the_host) {
    wrp_view terms = one_to_four(t, "terms"), totals = blank(t, "totals", WRP_I32, 2);
    WRP_RUN(t, total_each, (2),
            two_records(t, wrp_case_input, entry(terms, 3), entry(totals, 1), part(terms, 0, 2), entry(totals, 0)));
    WRP_EXPECT(t, 2, totals, int32_t, 24, 8);
}

WRP_KERNEL(trade_totals, 1, (wrp_array, records)) {
    int32_t *first = WRP_AT(record, records, 0).total;
    WRP_AT(record, records, 0).total = WRP_AT(record, records, 1).total;
    WRP_AT(record, records, 1).total = first + 1;
}

/* The file is saved once they have moved. One pointer goes one element further each time, and 8 are enough. */
WRP_WORKLOAD(moved_by_kernels_and_copies) {
    wrp_case_options(t, WRP_CASE_WARMED_UP);
    wrp_view terms = one_to_four(t, "terms"), totals = blank(t, "totals", WRP_I32, 8);
    wrp_view records =
        two_records(t, wrp_case_state, entry(terms, 0), entry(totals, 0), entry(terms, 1), entry(totals, 4));
    wrp_view copies = as_records(t, wrp_case_output(t, "copies", WRP_U64, 2 * sizeof(record) / 8), NULL);
    WRP_RUN(t, trade_totals, (1), records);
    wrp_case_copy(t, copies, records);
    WRP_RUN(t, total_each, (2), copies);
    WRP_EXPECT(t, 0, totals, int32_t, 0, 2, 0, 0, 0, 4, 0, 0);
    WRP_EXPECT(t, 1, totals, int32_t, 0, 0, 4, 0, 0, 2, 0, 0);
}

typedef struct shelf {
    wrp_array records;
    wrp_handle mesh;
} shelf;

WRP_KERNEL(read_shelf, 1, (wrp_array, shelves), (wrp_array, out)) {
    const shelf *s = &WRP_AT(shelf, shelves, 0);
    const record *r = &WRP_AT(record, s->records, 0);
    I32(out, 0) = value_of(r);
    I32(out, 1) = *(int32_t *)r->terms.grad;
    I32(out, 2) = (int32_t)wrp_mesh_triangle(s->mesh, 0).corners[2].v[1];
}

WRP_WORKLOAD(chain_of_two_levels_with_a_gradient_and_a_handle) {
    wrp_view terms = part(one_to_four(t, "terms"), 1, 3), gradient = GIVEN(t, "gradient", 3, 7, 0, 0, 8, 0, 0);
    wrp_view records = two_records(t, wrp_case_table, WRP_NULL_ARRAY, WRP_NULL_ARRAY,
                                   wrp_view_with_grad(terms, gradient), WRP_NULL_ARRAY);
    wrp_object *mesh = WRP_MESH(
        t, .positions = WRP_VALUES(t, wrp_case_table(t, "positions", WRP_F32, 9), float, 0, 0, 0, 1, 0, 0, 0, 6, 0),
        .indices = GIVEN(t, "indices", 3, 0, 1, 2));
    wrp_view shelves =
        wrp_view_retype(wrp_case_table(t, "shelves", WRP_U64, sizeof(shelf) / 8), WRP_U64, sizeof(shelf) / 8);
    wrp_view out = wrp_case_output(t, "out", WRP_I32, 3);
    wrp_case_layout(t, shelves,
                    (wrp_stored_member[]){{0, WRP_STORED_ARRAY}, {offsetof(shelf, mesh), WRP_STORED_HANDLE}}, 2,
                    (wrp_arg[]){wrp_arg_array(entry(records, 1)), wrp_arg_handle(mesh)});
    WRP_RUN(t, read_shelf, (1), shelves, out);
    WRP_EXPECT(t, 0, out, int32_t, 468, 7, 6);
    WRP_EXPECT(t, 1, out, int32_t, 468, 8, 6);
}

/* One name is used three times, once in a loop. Every round checks that the graph was built once. */
WRP_WORKLOAD(named_scalar) {
    wrp_case_options(t, WRP_CASE_SIBLING);
    wrp_arg amount = wrp_case_named(t, GIVEN(t, "amount", 1, 1, 20, 300, -4));
    wrp_view x = blank(t, "x", WRP_I32, 2), left = GIVEN(t, "left", 1, 2);
    WRP_RUN(t, add_integer, (2), x, amount);
    WRP_WHILE (t, left) {
        WRP_RUN(t, add_integer, (1), x, amount);
        WRP_RUN(t, add_integer, (1), left, -1);
    }
    WRP_RUN(t, add_integer, (1), x, amount);
    WRP_EXPECT(t, 0, x, int32_t, 4, 1);
    WRP_EXPECT(t, 1, x, int32_t, 80, 20);
    WRP_EXPECT(t, 3, x, int32_t, -16, -4);
}

typedef struct line {
    wrp_array out;
    wrp_vec3 direction;
    double length;
} line;

WRP_KERNEL(stretch, 1, (line, along)) {
    F64(along.out, tid[0]) = along.length * along.direction.v[tid[0]];
}

/* The length is state, so a load must find it in the file. */
WRP_WORKLOAD(named_members_of_a_struct) {
    wrp_view direction = WRP_VALUES(t, wrp_case_input(t, "direction", WRP_F32, 3), float, 1, 2, 3, -1, 0, 0.5F);
    wrp_view length = WRP_VALUES(t, wrp_case_state(t, "length", WRP_F64, 1), double, 4);
    wrp_view out = wrp_case_rebind(t, wrp_case_output(t, "out", WRP_F64, 3));
    WRP_RUN(t, stretch, (3), WRP_STRUCT(out, wrp_case_named(t, direction), wrp_case_named(t, length)));
    WRP_EXPECT(t, 0, out, double, 4, 8, 12);
    WRP_EXPECT(t, 1, out, double, -4, 0, 2);
}

/* The child has a value of the same name as its parent's, which it keeps to itself. */
WRP_WORKLOAD(in_a_child) {
    wrp_view terms = one_to_four(t, "terms"), totals = blank(t, "totals", WRP_I32, 2);
    wrp_view records =
        two_records(t, wrp_case_table, entry(terms, 0), entry(totals, 0), entry(terms, 3), entry(totals, 1));
    WRP_CHILD(t, "inner") {
        WRP_RUN(t, total_each, (2), records);
        WRP_RUN(t, add_integer, (2), totals, wrp_arg_named("amount", wrp_arg_i32(10)));
    }
    WRP_RUN(t, add_integer, (2), totals, wrp_arg_named("amount", wrp_arg_i32(100)));
    WRP_EXPECT(t, 0, totals, int32_t, 112, 118);
}
