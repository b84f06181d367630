/* By-value arguments that have names. */
#include "conformance/unit/wire.h"

static wrp_status add_named(wrp_view x, const char *name, wrp_arg amount) {
    return LAUNCH(kernels(), "add", 1, wrp_arg_array(x), wrp_arg_named(name, amount));
}

static wrp_graph *adding_twice(wrp_view x) {
    begin();
    OK(add_named(x, "step", wrp_arg_i32(1)));
    OK(add_named(x, "step", wrp_arg_i32(1)));
    OK(wrp_capture_bind(stream, "x", x, &err));
    return end();
}

TEST(named_values, one_reaches_every_use_and_is_saved_as_it_is_then) {
    wrp_graph *graph = adding_twice(INTS(0));
    wrp_binding_info info = {.struct_size = sizeof info};
    OK(wrp_graph_binding(graph, "step", &info, &err));
    cr_assert(info.flags == WRP_BINDING_VALUE && info.type == WRP_I32 && info.size == 4 && !info.region_id);
    OK(wrp_graph_save(graph, in_scratch("before"), NULL, &err));
    OK(wrp_graph_set(graph, "step", &(int32_t){10}, 4, &err));
    OK(wrp_graph_save(graph, in_scratch("after"), NULL, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(get_int(graph, "x"), 20);
    cr_assert_eq(get_int(load(in_scratch("after")), "step"), 10);
    EXITS(1, "0a000000", "$WRP diff $T/before $T/after");
    EXITS(0, "(r1+0, 'step')", "$WRP inspect $T/after");
    put_file(in_scratch("step.bin"), WORDS(21));
    EXITS(0, "", "$WRP validate --strict $T/after && $WRP run $T/after --set step=$T/step.bin --get x=$T/x.bin");
    cr_assert_eq(word_at(contents(in_scratch("x.bin")), 0), 42);
}

TEST(named_values, one_has_no_memory) {
    wrp_view x = INTS(0), view;
    wrp_graph *graph = adding_twice(x);
    REFUSED(wrp_graph_pointer(graph, "step", NULL, NULL, &err), WRP_UNSUPPORTED, "names a value");
    REFUSED(wrp_graph_view(graph, "step", &view, &err), WRP_UNSUPPORTED, "names a value");
    REFUSED(wrp_graph_rebind(graph, "step", x, &err), WRP_UNSUPPORTED, "names a value");
    REFUSED(wrp_graph_set(graph, "step", "12345678", 8, &err), WRP_INVALID_ARGUMENT, "has 4 bytes, not 8");
}

TEST(named_values, wrong_names_are_refused) {
    wrp_view x = INTS(0);
    wrp_graph *graph;
    wrp_arg inner = wrp_arg_named("inner", wrp_arg_i32(1));
    REFUSED(add_named(x, NULL, wrp_arg_i32(1)), WRP_INVALID_ARGUMENT, "a binding needs a name");
    REFUSED(add_named(x, "n", wrp_arg_array(x)), WRP_INVALID_ARGUMENT, "'n' cannot name");
    REFUSED(add_named(x, "n", wrp_arg_struct(&inner, 1)), WRP_INVALID_ARGUMENT, "'n' cannot name");
    begin();
    OK(add_named(x, "n", wrp_arg_i32(1)));
    REFUSED(add_named(x, "n", wrp_arg_i32(2)), WRP_INVALID_ARGUMENT, "another type or value");
    wrp_capture_abort(stream);
    begin();
    OK(add_named(x, "n", wrp_arg_i32(1)));
    OK(wrp_capture_bind(stream, "n", x, &err));
    REFUSED(wrp_capture_end(stream, &graph, &err), WRP_INVALID_ARGUMENT, "'n' was given to two");
}

TEST(named_values, a_file_cannot_put_one_outside_its_argument_or_in_an_array) {
    OK(wrp_graph_save(adding_twice(INTS(0)), in_scratch("g"), NULL, &err));
    wrp_bytes file = unsealed(contents(in_scratch("g.wrp"))), use = WORDS(0, NONE, U64(0), U64(4));
    wrp_bytes entries = WORDS(1 | 2 << 16, 0, 56, 8, 2 | 1 << 16);
    size_t use_at = (size_t)((char *)memmem(file.data, file.size, use.data, use.size) - (char *)file.data);
    size_t entries_at = (size_t)((char *)memmem(file.data, file.size, entries.data, entries.size) - (char *)file.data);
    REFUSED(open_bytes(patched(file, use_at, WORDS(1))), WRP_MALFORMED,
            "'step' at 1 overlaps another relocation, or runs past");
    REFUSED(open_bytes(patched(file, use_at + 8, WORDS(1))), WRP_MALFORMED, "names value 1, and there are 1");
    wrp_bytes moved = patched(file, entries_at, WORDS(1 | 3 << 16, 0, 56, 8, 2));
    REFUSED(open_bytes(patched(moved, use_at, WORDS(16))), WRP_MALFORMED, "a named value lies in it");
    REFUSED(open_bytes(patched(moved, use_at, WORDS(12))), WRP_MALFORMED, "overlaps another relocation");
}
