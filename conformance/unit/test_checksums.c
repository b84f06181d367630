/* What our files have beyond Warp's: checksums, and the types of bindings. */
#include "conformance/unit/wire.h"

static wrp_graph *adder(wrp_module *module) {
    wrp_view value = INTS(0);
    begin();
    OK(LAUNCH(module, "add", 1, wrp_arg_array(value), wrp_arg_i32(2)));
    OK(wrp_capture_bind(stream, "value", value, &err));
    return end();
}

typedef struct capture {
    wrp_bytes file;
    wrp_named_bytes module;
} capture;

static capture saved_adder(void) {
    OK(wrp_graph_save(adder(kernels()), in_scratch("g"), NULL, &err));
    const char *name = shell("cd $T/g_modules && printf %%s *").output;
    return (capture){contents(in_scratch("g.wrp")),
                     {name, contents(pool_format(&memory, "%s/g_modules/%s", scratch, name))}};
}

static wrp_status open_capture(capture saved) {
    wrp_file *file;
    wrp_status status = wrp_file_open(
        &WRP_SIZED(wrp_file_desc, .bytes = saved.file, .modules = &saved.module, .module_count = 1), &file, &err);
    wrp_file_release(file);
    return status;
}

static void expect_each_flip_refused(capture saved, wrp_bytes part, size_t step) {
    for (size_t bit = 0; bit < 8 * part.size; bit += step) {
        ((uint8_t *)part.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        wrp_status status = open_capture(saved);
        if (status == WRP_OK || !strstr(err.message, "byte "))
            cr_assert_fail("bit %zu: %s", bit, status ? err.message : "accepted");
        ((uint8_t *)part.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

TEST(checksums, every_flipped_bit_is_refused) {
    capture saved = saved_adder();
    OK(open_capture(saved));
    expect_each_flip_refused(saved, saved.file, 1);
    expect_each_flip_refused(saved, saved.module.contents, 7);
}

TEST(checksums, are_those_of_the_specification_and_name_what_is_damaged) {
    static const char *const parts[] = {"metadata", "memory", "operations", "types", "checksums"};
    capture saved = saved_adder();
    wrp_bytes wanted = sealed(unsealed(saved.file), section_of(saved.file, 3), &saved.module.contents, 1);
    cr_assert(wanted.size == saved.file.size && memcmp(wanted.data, saved.file.data, wanted.size) == 0);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        size_t start = section_offset(saved.file, i);
        REFUSED(open_capture((capture){patched(saved.file, start + 8, WORDS(77)), saved.module}), WRP_MALFORMED,
                pool_format(&memory, "the %s section, from byte %zu", parts[i], start));
    }
    /* The region's id, without which the binding seems to be at fault. */
    REFUSED(open_capture((capture){patched(saved.file, section_offset(saved.file, 1) + 4, WORDS(9)), saved.module}),
            WRP_MALFORMED, "the memory section, from byte");
}

TEST(checksums, cannot_be_switched_off_by_damage) {
    wrp_bytes file = sealed(small_file(WORDS(0)), WORDS(1, 1, ARRAY_TYPE(0, 0, 0, 0, 0, 0, 0)), NULL, 0);
    OK(open_bytes(file));
    REFUSED(open_bytes(patched(file, 8, WORDS(0))), WRP_MALFORMED, "the header, from byte 0 to 64, does not match");
    REFUSED(open_bytes(patched(file, 12, WORDS(3))), WRP_MALFORMED, "the flag at byte 8");
    REFUSED(open_bytes(patched(file, 192, WORDS(99))), WRP_MALFORMED, "the checksums section is missing");
    REFUSED(open_bytes(patched(file, 208, WORDS(0))), WRP_MALFORMED, "the checksums section is missing");
    REFUSED(open_bytes(patched(patched(file, 208, WORDS(0)), 8, WORDS(0))), WRP_MALFORMED,
            "the checksums section is cut");
    REFUSED(open_bytes(patched(file, section_offset(file, 4), WORDS(2))), WRP_UNSUPPORTED,
            "has version 2; use a newer");
    REFUSED(open_bytes(patched(small_file(WORDS(0)), 8, WORDS(1))), WRP_MALFORMED, "the flag at byte 8");
    REFUSED(open_bytes(sealed(unsealed(file), section_of(file, 3), &file, 1)), WRP_MALFORMED,
            "has 1 modules, and the file 0");
}

TEST(checksums, a_swapped_module_is_refused_though_it_has_the_same_kernels) {
    capture saved = saved_adder();
    saved.module.contents = contents(compile_kernels("basic", "-fPIC -c -O0 -fno-ident"));
    REFUSED(open_capture(saved), WRP_MALFORMED, "not the module that was saved");
    saved.file = unsealed(saved.file);
    OK(open_capture(saved));
}

static wrp_binding_info info_of(wrp_graph *graph, const char *name) {
    wrp_binding_info info = WRP_SIZED(wrp_binding_info, .rank = -1);
    OK(wrp_graph_binding(graph, name, &info, &err));
    return info;
}

TEST(binding_types, last_through_saving_and_loading_and_guard_rebinding) {
    wrp_view ints = int_buffer(pool_take(&memory, 12, 4), 12), floats = wrp_view_retype(ints, WRP_F32, 1);
    begin();
    OK(wrp_capture_bind(stream, "grid", wrp_view_reshape(wrp_view_retype(ints, WRP_F32, 3), 3, (int64_t[]){2, 1, 2}),
                        &err));
    OK(wrp_capture_bind(stream, "raw", wrp_view_bytes(ints.buffer, 0, 48), &err));
    OK(wrp_capture_bind(stream, "empty", wrp_view_slice(ints, 0, 0, 0, 1), &err));
    wrp_graph *graph = end();
    for (int saves = 0; saves < 3; saves++) {
        wrp_binding_info grid = info_of(graph, "grid"), empty = info_of(graph, "empty");
        cr_assert(grid.size == 48 && grid.type == WRP_F32 && grid.lanes == 3 && grid.rank == 3);
        cr_assert_arr_eq(grid.shape, ((int64_t[]){2, 1, 2, 0}), sizeof grid.shape);
        cr_assert(empty.size == 0 && empty.type == WRP_I32 && empty.rank == 1 && empty.shape[0] == 0);
        REFUSED(wrp_graph_rebind(graph, "grid", ints, &err), WRP_INVALID_ARGUMENT,
                "'grid' holds f32, and the new view i32");
        OK(wrp_graph_rebind(graph, "grid", floats, &err));
        OK(wrp_graph_rebind(graph, "grid", wrp_view_bytes(ints.buffer, 0, 48), &err));
        OK(wrp_graph_rebind(graph, "raw", ints, &err));
        OK(wrp_graph_save(graph, in_scratch("g"), NULL, &err));
        graph = load(in_scratch("g"));
    }
    REFUSED(wrp_graph_binding(graph, "grid", &(wrp_binding_info){0}, &err), WRP_INVALID_ARGUMENT, "struct_size");
}

TEST(binding_types, stay_unknown_for_a_file_from_warp) {
    OK(wrp_graph_save(load(CORPUS "launch_simple/graph"), in_scratch("g"), NULL, &err));
    wrp_binding_info x = info_of(load(in_scratch("g")), "x");
    cr_assert(x.size == 148 && x.type == WRP_NO_TYPE && x.lanes == 0 && x.rank == 0);
}

TEST(binding_types, must_fit_their_bindings) {
    const struct {
        wrp_bytes types;
        wrp_status status;
        const char *words;
    } cases[] = {
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 2, 2, 2, 1, 0, 0)), WRP_OK, NULL},
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 1, 1, 5, 0, 0, 0)), WRP_MALFORMED, "does not come to the binding's 16 bytes"},
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 1, 1, (UINT64_C(1) << 62) + 4, 0, 0, 0)), WRP_MALFORMED, "does not come to"},
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 2, 1, 4, 0, 0, 0)), WRP_MALFORMED, "does not come to"},
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 1, 1, UINT64_MAX, 0, 0, 0)), WRP_MALFORMED, "extent 0 is negative"},
        {WORDS(1, 1, ARRAY_TYPE(WRP_F32, 5, 1, 4, 1, 1, 1)), WRP_MALFORMED, "binding 'x' at byte 317: rank 5"},
        {WORDS(1, 1, ARRAY_TYPE(14, 1, 1, 4, 0, 0, 0)), WRP_UNSUPPORTED, "unknown type 14"},
        {WORDS(1, 0), WRP_MALFORMED, "one entry for each of 1 bindings"},
        {WORDS(1, 1), WRP_MALFORMED, "one entry for each of 1 bindings"},
        {WORDS(2, 0), WRP_UNSUPPORTED, "the types section at byte 309 has version 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        REFUSED(open_bytes(sealed(small_file(WORDS(0)), cases[i].types, NULL, 0)), cases[i].status, cases[i].words);
}
