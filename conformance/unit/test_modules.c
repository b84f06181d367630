/* Loading modules, and launching their kernels. */
#include "conformance/unit/harness.h"

#include <math.h>
#include <unistd.h>

static wrp_status try_load(const char *path) {
    wrp_module *module;
    wrp_status status = wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = path), &module, &err);
    cr_assert_eq(module != NULL, status == WRP_OK);
    wrp_module_release(module);
    return status;
}

static void expect_adds(wrp_module *module) {
    wrp_view value = INTS(1);
    OK(LAUNCH(module, "add", 1, wrp_arg_array(value), wrp_arg_i32(2)));
    cr_assert_eq(peek(value, 0), 3);
}

TEST(modules, objects_and_libraries_load_however_they_were_compiled) {
    static const char *const flags[] = {"-fPIC -c -g -O0", "-fPIC -c -fstack-protector-all -ffunction-sections",
                                        "-fPIC -shared", "-fPIC -shared -s",
                                        "-fPIC -c '-Dvisibility(x)=visibility(\"hidden\")'"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) expect_adds(load_module(compile_kernels("basic", flags[i])));
}

TEST(modules, what_is_no_usable_module_is_refused_with_the_cause) {
    REFUSED(try_load(in_scratch("nowhere.o")), WRP_NOT_FOUND, "nowhere.o");
    REFUSED(try_load(scratch), WRP_IO_FAILED, "not a regular file");
    REFUSED(try_load("Makefile"), WRP_MALFORMED, "not an ELF object");
    REFUSED(try_load(compile_kernels("unresolved", "-fPIC -c")), WRP_MALFORMED, "nobody_defines_this");
    wrp_bytes object = contents(compile_kernels("basic", "-fPIC -c"));
    put_file(in_scratch("cut.o"), (wrp_bytes){object.data, object.size - 1});
    REFUSED(try_load(in_scratch("cut.o")), WRP_MALFORMED, "cut short");
    ((uint8_t *)object.data)[18] = 243; /* e_machine: RISC-V */
    put_file(in_scratch("foreign.o"), object);
    REFUSED(try_load(in_scratch("foreign.o")), WRP_MISMATCH, "architecture");
}

TEST(modules, a_module_is_linked_once_and_again_if_its_cache_entry_is_damaged) {
    const char *object = compile_kernels("basic", "-fPIC -c"), *cache = in_scratch("deep/cache");
    wrp_device_options without_compiler = {.cache_dir = cache, .compiler = "no-such-compiler"};
    reopen_device(without_compiler);
    REFUSED(try_load(object), WRP_UNAVAILABLE, "cannot run 'no-such-compiler'");
    reopen_device((wrp_device_options){.cache_dir = cache});
    OK(try_load(object));
    reopen_device(without_compiler);
    expect_adds(load_module(object));
    reopen_device((wrp_device_options){.cache_dir = cache});
    EXITS(0, "", "truncate -s 3000 $T/deep/cache/*.so");
    expect_adds(load_module(object));
}

TEST(modules, a_cache_that_is_unusable_or_open_to_others_is_left_alone) {
    const char *object = compile_kernels("basic", "-fPIC -c");
    reopen_device((wrp_device_options){.cache_dir = "/dev/null/cache"});
    expect_adds(load_module(object));
    EXITS(0, "", "mkdir -m 775 $T/open");
    reopen_device((wrp_device_options){.cache_dir = in_scratch("open")});
    expect_adds(load_module(object));
    EXITS(0, "", "rmdir $T/open");
}

TEST(modules, each_graph_has_its_own_copy_of_a_module_with_state) {
    enum {
        GRAPHS = 40
    };
    static const char *const flags[] = {"-fPIC -c", "-fPIC -shared"};
    for (size_t kind = 0; kind < COUNT_OF(flags); kind++) {
        wrp_module *module = load_module(compile_kernels("stateful", flags[kind]));
        wrp_view out = INTS(0);
        for (int i = 1; i <= GRAPHS; i++) {
            OK(LAUNCH(module, "count_calls", 1, wrp_arg_array(out)));
            cr_assert_eq(peek(out, 0), i);
            begin();
            OK(LAUNCH(module, "count_calls", 2, wrp_arg_array(out)));
            OK(wrp_graph_launch(end(), NULL, &err));
            cr_assert_eq(peek(out, 0), 2);
        }
    }
}

static const char *descriptors_and_libraries(void) {
    return shell("ls /proc/%d/fd | wc -l; grep -c wrp-module /proc/%d/maps", getpid(), getpid()).output;
}

TEST(modules, a_released_graph_leaves_no_copy_and_no_descriptor) {
    wrp_module *module = load_module(compile_kernels("stateful", "-fPIC -c"));
    wrp_view out = INTS(0);
    const char *before = NULL;
    for (int i = 0; i < 5; i++) {
        wrp_graph *graph;
        begin();
        OK(LAUNCH(module, "count_calls", 1, wrp_arg_array(out)));
        OK(wrp_capture_end(stream, &graph, &err));
        wrp_graph_release(graph);
        if (!before) before = descriptors_and_libraries();
    }
    cr_assert_str_eq(descriptors_and_libraries(), before);
}

TEST(modules, the_argument_block_is_aligned_for_its_widest_member) {
    static const uint8_t wide[256];
    wrp_view out = INTS(0);
    begin();
    for (int i = 0; i < 8; i++)
        OK(LAUNCH(kernels(), "misalignment", 1, wrp_arg_value(wide, 1, 1), wrp_arg_array(out),
                  wrp_arg_value(wide, 256, 256)));
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert_eq(peek(out, 0), 0);
}

TEST(modules, a_launch_that_does_not_fit_its_kernel_is_refused) {
    wrp_view value = INTS(1, 2);
    wrp_arg array = wrp_arg_array(value), one = wrp_arg_i32(1), both[] = {array, one};
    wrp_view odd = wrp_view_retype(wrp_view_bytes(value.buffer, 2, 4), WRP_I32, 1),
             far = wrp_view_slice(value, 0, 0, 1, 1);
    far.strides[0] = INT64_C(1) << 31;
    REFUSED(LAUNCH(kernels(), "sub", 1, array, one), WRP_NOT_FOUND,
            "'basic' does not define the symbol 'sub_cpu_forward'");
    REFUSED(LAUNCH(kernels(), "add", 1, array), WRP_INVALID_ARGUMENT, "takes 2 arguments, not 1");
    REFUSED(LAUNCH(kernels(), "add", 1, array, wrp_arg_f64(1)), WRP_INVALID_ARGUMENT,
            "argument 1 has 8 bytes aligned to 8, and the kernel takes 4");
    REFUSED(LAUNCH(kernels(), "add", 1, array, wrp_arg_value("abcd", 4, 3)), WRP_INVALID_ARGUMENT, "alignment 3");
    REFUSED(LAUNCH(kernels(), "add", 1, array, (wrp_arg){0}), WRP_INVALID_ARGUMENT, "not made by");
    REFUSED(LAUNCH(kernels(), "add", 1, wrp_arg_struct(NULL, 0), one), WRP_INVALID_ARGUMENT, "no members");
    REFUSED(LAUNCH(kernels(), "add", -1, array, one), WRP_INVALID_ARGUMENT, "extents[0] is -1");
    REFUSED(add(odd, 1), WRP_INVALID_ARGUMENT, "not aligned for i32");
    REFUSED(add(far, 1), WRP_INVALID_ARGUMENT, "32 bits");
    wrp_view bytes = wrp_view_of(value.buffer, WRP_U8);
    REFUSED(LAUNCH(kernels(), "gather", 1, wrp_arg_indexed(value, &bytes), array), WRP_INVALID_ARGUMENT, "not i32");

    wrp_launch_desc desc = WRP_SIZED(wrp_launch_desc, .module = kernels(), .kernel = "add", .extents = {1, 1},
                                     .args = both, .arg_count = 2);
    REFUSED(wrp_launch(stream, &desc, &err), WRP_INVALID_ARGUMENT, "extents[1] is set");
    desc.rank = 2;
    REFUSED(wrp_launch(stream, &desc, &err), WRP_INVALID_ARGUMENT, "has rank 1, not 2");
    desc.flags = WRP_LAUNCH_BACKWARD;
    REFUSED(wrp_launch(stream, &desc, &err), WRP_NOT_FOUND, "no backward entry point");
    cr_assert_eq(peek(value, 0), 1);
}

TEST(modules, a_struct_that_contains_itself_is_refused) {
    wrp_arg cycle = {0};
    cycle = wrp_arg_struct(&cycle, 1);
    REFUSED(LAUNCH(kernels(), "add", 1, cycle), WRP_OVER_LIMIT, "structs nest");
}

/* The inverses are of erf(0.5), erf(1) and erf(3), from Abramowitz and Stegun's table 7.1. */
TEST(modules, the_imports_that_warp_offers_are_there) {
    const struct {
        double x, finite, nan, infinite, inverse;
    } cases[] = {{0, 1, 0, 0, 0},
                 {0.5204998778, 1, 0, 0, 0.5},
                 {-0.8427007929, 1, 0, 0, -1},
                 {0.9999779095, 1, 0, 0, 3},
                 {1, 1, 0, 0, INFINITY},
                 {-1, 1, 0, 0, -INFINITY},
                 {1.5, 1, 0, 0, NAN},
                 {NAN, 0, 1, 0, NAN},
                 {-INFINITY, 0, 0, 1, NAN}};
    wrp_module *module = load_module(compile_kernels("imports", "-fPIC -c"));
    wrp_view out = wrp_view_retype(int_buffer((int32_t[14]){0}, 14), WRP_F64, 1);
    const double *got = wrp_buffer_pointer(out.buffer);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(LAUNCH(module, "evaluate", 7, wrp_arg_f64(cases[i].x), wrp_arg_array(out)));
        cr_assert(got[0] == cases[i].finite && got[1] == cases[i].nan && got[2] == cases[i].infinite, "case %zu", i);
        for (int k = 3; k < 7; k++)
            cr_assert(isnan(cases[i].inverse)
                          ? isnan(got[k])
                          : got[k] == cases[i].inverse || fabs(got[k] - cases[i].inverse) < (k % 2 ? 1e-7 : 5e-4),
                      "case %zu, function %d: %.12g", i, k, got[k]);
    }
}

TEST(modules, a_failed_assertion_ends_the_launch_and_not_the_process) {
    wrp_module *module = load_module(compile_kernels("imports", "-fPIC -c"));
    wrp_view flag = INTS(0), after = INTS(0);
    REFUSED(LAUNCH(module, "insist", 1, wrp_arg_array(flag)), WRP_RUN_FAILED, "'flag[0]' at solver.cpp:42");
    begin();
    OK(add(after, 1));
    OK(LAUNCH(module, "insist", 1, wrp_arg_array(flag)));
    OK(add(after, 10));
    wrp_graph *graph = end();
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUN_FAILED, "op 1 (launch of 'insist')");
    cr_assert_eq(peek(after, 0), 1);
    OK(add(flag, 1));
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(peek(after, 0), 12);
}
