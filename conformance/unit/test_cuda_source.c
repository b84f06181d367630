/* Source modules between the CPU and the driver model, and through NVRTC itself. */
#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/source_graph.h"

#include <stdlib.h>

#define PORTABLE "conformance/unit/kernels/portable.c"

static void use_cpu(void) {
    reopen_device((wrp_device_options){.flags = WRP_DEVICE_COMPILES});
}

static void use_cuda(void) {
    wrp_device_options options = cuda_options();
    options.flags = WRP_DEVICE_COMPILES;
    reopen_device(options);
}

/* The model then has no twin, so it checks launches and runs none. */
static void use_nvrtc_itself(void) {
    wrp_device_options options = cuda_options();
    options.nvrtc_library = shell("ls $WRP_MODEL/toolkit/lib*/libnvrtc.so.13 | head -n 1 | tr -d '\\n'").output;
    options.cache_dir = in_scratch("cache");
    reopen_device(options);
}

TEST(cuda_source, a_capture_goes_from_the_cpu_to_cuda_and_back) {
    const char *path = save_adding(load_source(ADDING_SOURCE), "cpu");
    reopen_device(cuda_options());
    REFUSED(try_load(path), WRP_UNSUPPORTED, "WRP_DEVICE_COMPILES");

    use_cuda();
    wrp_graph *graph = load(path);
    OK(wrp_graph_save(graph, in_scratch("moved"), NULL, &err));
    cr_assert_eq(total_after_launch(graph), 307);
    save_adding(load_source(ADDING_SOURCE), "cuda");
    EXITS(0, "add_cuda_kernel_backward", "cmp $T/moved.wrp $T/cuda.wrp && $WRP inspect --json $T/moved");

    use_cpu();
    graph = load(in_scratch("cuda"));
    OK(wrp_graph_save(graph, in_scratch("back"), NULL, &err));
    cr_assert_eq(total_after_launch(graph), 307);
    cr_assert_eq(total_after_launch(load(in_scratch("back"))), 307);
    EXITS(0, "add_cpu_backward", "$WRP inspect --json $T/back");
}

TEST(cuda_source, a_native_module_keeps_its_capture_on_its_device) {
    void (*const devices[])(void) = {use_cpu, use_cuda};
    for (size_t home = 0; home < 2; home++) {
        devices[home]();
        wrp_module *source = load_source(ADDING_SOURCE);
        wrp_view total = INTS(5);
        OK(add(total, 1));
        begin();
        OK(add(total, 10));
        OK(LAUNCH(source, "add", 1, wrp_arg_array(total), wrp_arg_i32(100)));
        OK(wrp_capture_bind(stream, "total", total, &err));
        OK(wrp_graph_save(end(), in_scratch("mixed"), NULL, &err));
        cr_assert_eq(total_after_launch(load(in_scratch("mixed"))), 116);
        devices[!home]();
        REFUSED(try_load(in_scratch("mixed")), WRP_MISMATCH, "device mismatch");
        CONTAINS(err.message, "module 'basic");
    }
}

static void expect_what_c_gives(void) {
    static const float corners[] = {0, 0, 0, 4, 0, 0, 0, 4, 0};
    wrp_module *module = load_source(contents(PORTABLE).data);
    wrp_view out = INTS(0, 0, 0, 0);
    wrp_object *mesh;
    OK(wrp_mesh_create(stream,
                       &WRP_SIZED(wrp_mesh_desc, .indices = INTS(0, 1, 2), .flags = WRP_MESH_WINDING,
                                  .positions = wrp_view_retype(int_buffer((const void *)corners, 9), WRP_F32, 3)),
                       &mesh, &err));
    OK(LAUNCH(module, "ask_mesh", 1, wrp_arg_array(out), wrp_arg_handle(keep_object(mesh))));
    EXPECT_INTS(out, 9, 3, 1, 1);
    OK(LAUNCH(module, "as_in_c", 1, wrp_arg_array(out), wrp_arg_f32(2), wrp_arg_i32(3)));
    EXPECT_INTS(out, 1414213562, 8, 0x7f7fffff, 316);
    /* Fused, it would keep the product's last term, 2^-24. */
    OK(LAUNCH(module, "multiply_add", 1, wrp_arg_array(out), wrp_arg_f32(1 + 0x1p-12F), wrp_arg_f32(1 + 0x1p-12F),
              wrp_arg_f32(-1 - 0x1p-11F)));
    cr_assert_eq(fetch(out, 0), 0);
}

TEST(cuda_source, c_means_the_same_on_both_devices) {
    expect_what_c_gives();
    use_cuda();
    expect_what_c_gives();
}

/* The cache's one entry, without its seal. */
static const char *cached_ptx(void) {
    EXITS(0, "", "head -c -16 $T/cache/*.ptx >$T/made.ptx && rm $T/cache/*.ptx");
    return contents(in_scratch("made.ptx")).data;
}

TEST(cuda_source, nvrtc_makes_ptx_that_ptxas_accepts) {
    use_nvrtc_itself();
    load_source(contents(PORTABLE).data);
    const char *ptx = cached_ptx();
    EXITS(0, "'ask_others_cuda_kernel_forward'", "$WRP_MODEL/toolkit/bin/ptxas -v -arch=sm_90 $T/made.ptx -o $T/cubin");
    CONTAINS(ptx, ".target sm_90");
    CONTAINS(ptx, "sqrt.rn.f64");
    finished kernel = shell("sed -n '/entry multiply_add_cuda/,/^}/p' $T/made.ptx");
    CONTAINS(kernel.output, "mul.rn.f32");
    cr_assert_null(strstr(kernel.output, "fma"), "%s", kernel.output);
}

TEST(cuda_source, each_architecture_gets_the_newest_ptx_that_it_runs) {
    static const char *const devices_and_targets[][2] = {{"75", ".target sm_75"}, {"99", ".target sm_90"}};
    for (size_t i = 0; i < COUNT_OF(devices_and_targets); i++) {
        setenv("WRP_MODEL_ARCH", devices_and_targets[i][0], true);
        use_nvrtc_itself();
        load_source(ADDING_SOURCE);
        EXITS(0, devices_and_targets[i][1], "grep -ah '^.target' $T/cache/*.ptx");
    }
    EXITS(0, "2\n", "ls $T/cache | wc -l");
}

TEST(cuda_source, what_cannot_be_compiled_is_named) {
    use_nvrtc_itself();
    REFUSED(try_text("#include \"wrp_kernel.h\"\n"
                     "WRP_KERNEL(k, 1) { first_mistake = 1; }\n"
                     "WRP_KERNEL(l, 1) { second_mistake = 1; }\n"),
            WRP_MALFORMED, "NVRTC cannot compile it: source.c(2): error: identifier \"first_mistake\" is undefined");
    cr_assert_null(strstr(err.message, "second_mistake"), "%s", err.message);
    REFUSED(try_text("#include \"engine/include/wrp.h\"\n"), WRP_MALFORMED, "engine/include/wrp.h");
    REFUSED(try_text("#include \"wrp_kernel.h\"\n"
                     "WRP_KERNEL(k, 1, (wrp_array, a)) { long double x = WRP_AT(double, a, 0); WRP_AT(double, a, 0) = "
                     "x * x; }\n"),
            WRP_MALFORMED, "source.c(2): error");

    wrp_device_options options = cuda_options();
    options.nvrtc_library = "libnowhere.so";
    reopen_device(options);
    REFUSED(try_text(ADDING_SOURCE), WRP_UNAVAILABLE, "there is no NVRTC to compile it (libnowhere.so");
    options.nvrtc_library = "libc.so.6";
    reopen_device(options);
    REFUSED(try_text(ADDING_SOURCE), WRP_UNAVAILABLE, "so it is not NVRTC");
}
