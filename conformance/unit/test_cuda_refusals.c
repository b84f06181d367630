/* Devices and files that do not suit each other. The model plays the other GPUs and drivers. */
#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/wire.h"

#include <stdlib.h>

static wrp_status open_and_release(wrp_device_options options) {
    wrp_device *opened;
    options.allocator = &counting_allocator;
    wrp_status status = wrp_device_open(&options, &opened, &err);
    wrp_device_release(opened);
    return status;
}

TEST(cuda_refusals, a_device_that_is_not_there_says_why) {
    wrp_device_options options = cuda_options();
    options.name = "cuda:0";
    OK(open_and_release(options));
    options.name = "cuda:1";
    REFUSED(open_and_release(options), WRP_UNAVAILABLE, "'cuda:1' is unavailable: the number of GPUs is 1");
    static const char *const misnamed[] = {"cuda:", "cuda:x", "cuda:-1", "cuda:0 ", "cuda:4294967296", "cudax"};
    for (size_t i = 0; i < COUNT_OF(misnamed); i++) {
        options.name = misnamed[i];
        REFUSED(open_and_release(options), WRP_UNAVAILABLE, "there is no device");
    }
    options = cuda_options();
    setenv("WRP_MODEL_DRIVER_VERSION", "12080", true);
    REFUSED(open_and_release(options), WRP_UNAVAILABLE, "driver for CUDA 12.8, and wrp needs");
    setenv("WRP_MODEL_DEVICES", "0", true);
    REFUSED(open_and_release(options), WRP_UNAVAILABLE, "CUDA_ERROR_NO_DEVICE");
    options.cuda_driver = "libm.so.6";
    REFUSED(open_and_release(options), WRP_UNAVAILABLE, "has no cuInit");
    options.cuda_driver = in_scratch("none.so");
    REFUSED(open_and_release(options), WRP_UNAVAILABLE, "there is no NVIDIA driver");
}

/* The stub has the real driver's symbols, so getting as far as cuInit shows that the table names only those. */
TEST(cuda_refusals, the_toolkits_stub_has_every_function_and_is_no_driver) {
    const char *stub = pool_format(&memory, "%s/toolkit/lib64/stubs/libcuda.so", getenv("WRP_MODEL"));
    if (!file_exists(stub)) cr_skip_test("this toolkit has no stub of the driver");
    REFUSED(open_and_release(WRP_SIZED(wrp_device_options, .name = "cuda", .cuda_driver = stub)), WRP_UNAVAILABLE,
            "cuInit gave");
}

static void save_with_module(const char *module, const char *name) {
    wrp_view x = INTS(0);
    wrp_module *loaded = load_module(cuda_module(module));
    begin();
    OK(LAUNCH(loaded, "add", 1, wrp_arg_array(x), wrp_arg_i32(4)));
    OK(wrp_capture_bind(stream, "x", x, &err));
    OK(wrp_graph_save(end(), in_scratch(name), NULL, &err));
}

CUDA_TEST(cuda_refusals, another_architecture_is_reported_before_any_call_of_the_driver) {
    wrp_graph *graph;
    wrp_module *module;
    save_with_module("basic.cubin", "binary");
    save_with_module("basic.ptx", "portable");
    setenv("WRP_MODEL_ARCH", "80", true);
    reopen_device(cuda_options());
    MODEL_CONTROL(wrp_model_fail_call)(1, true);
    REFUSED(wrp_graph_load(device, in_scratch("binary"), &graph, &err), WRP_MISMATCH, "sm_90");
    CONTAINS(err.message, "sm_80");
    cr_assert(!MODEL_CONTROL(wrp_model_has_failed)());
    MODEL_CONTROL(wrp_model_fail_call)(0, false);
    REFUSED(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = cuda_module("shapes.ptx")), &module, &err),
            WRP_MISMATCH, "sm_90");
    OK(wrp_graph_launch(graph = load(in_scratch("portable")), NULL, &err));
    cr_assert_eq(get_int(graph, "x"), 4);
}

CUDA_TEST(cuda_refusals, the_cpus_files_and_modules_do_not_load) {
    wrp_graph *graph;
    wrp_module *module;
    REFUSED(wrp_graph_load(device, CORPUS "launch_simple/graph", &graph, &err), WRP_MISMATCH, "cannot run on cuda");
    REFUSED(wrp_module_load(device, &WRP_SIZED(wrp_module_desc, .path = compile_kernels("basic", "-fPIC -c")), &module,
                            &err),
            WRP_MISMATCH, "CPU");
}

/* So that it is not the checksum that refuses a changed module. */
static void save_as_warp_would(void) {
    save_with_module("basic.ptx", "g");
    put_file(in_scratch("g.wrp"), unsealed(contents(in_scratch("g.wrp"))));
}

CUDA_TEST(cuda_refusals, validation_reads_cuda_modules_as_data) {
    save_as_warp_would();
    EXITS(0, "\"arch\": 90", "$WRP validate --strict $T/g && $WRP inspect --json $T/g");
    EXITS(1, "cannot run on cpu", "$WRP run $T/g");
    EXITS(1, "does not define the symbol 'add_cuda_kernel_forward'",
          "sed -i s/add_cuda_kernel/sum_cuda_kernel/ $T/g_modules/*.ptx && $WRP validate $T/g");
    EXITS(1, "restore it or recapture", "truncate -s -20 $T/g_modules/*.ptx && $WRP validate $T/g");
    EXITS(1, "it is a cubin, and its name says otherwise", "cp %s $T/g_modules/*.ptx && $WRP validate $T/g",
          cuda_module("basic.cubin"));
    EXITS(1, "neither PTX nor a cubin", "cp README.md $T/g_modules/*.ptx && $WRP validate $T/g");
}

CUDA_TEST(cuda_refusals, a_file_whose_arguments_do_not_fit_its_kernel_is_refused_at_load) {
    wrp_graph *graph;
    save_as_warp_would();
    EXITS(0, "",
          "sed -i -e s/add_cuda_kernel/old_cuda_kernel/ -e s/add_from_cuda_kernel/add_cuda_kernel/ $T/g_modules/*.ptx");
    REFUSED(wrp_graph_load(device, in_scratch("g"), &graph, &err), WRP_MALFORMED,
            "argument 1 has 4 bytes, and the kernel takes 56");
}

CUDA_TEST(cuda_refusals, only_what_needs_cub_fails_without_it) {
    wrp_device_options options = cuda_options();
    options.cub_library = in_scratch("none.so");
    reopen_device(options);
    wrp_view x = INTS(2, 1, 0, 0);
    OK(wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = x, .src = x), &err));
    REFUSED(wrp_radix_sort(stream, &WRP_SIZED(wrp_radix_sort_desc, .keys = x, .values = x, .count = 2), &err),
            WRP_UNAVAILABLE, "libwrp-cub.so");
    EXPECT_INTS(x, 0, 2, 3, 3);
}

TEST(cuda_refusals, the_cub_library_stands_alone_and_never_waits_or_allocates) {
    EXITS(1, "", "readelf -d build/lib/libwrp-cub.so | grep NEEDED | grep -v -E 'lib(c|m|dl|rt|pthread).so|ld-linux'");
    EXITS(0, "T wrp_cub_run_1\n", "nm -D --defined-only build/lib/libwrp-cub.so");
    EXITS(0, "cudaMemsetAsync", "nm -u build/cuda/cub/*.o >$T/imports && cat $T/imports");
    EXITS(1, "", "grep -E 'Synchronize|cudaMalloc|cudaFree|cudaMemcpy$|cudaMemset$' $T/imports");
}

TEST(cuda_refusals, the_cpu_has_nothing_native) {
    wrp_stream *wrapper;
    void *native;
    wrp_view x = INTS(0);
    REFUSED(wrp_stream_wrap(device, NULL, &wrapper, &err), WRP_UNSUPPORTED, "no native streams");
    cr_assert_null(wrp_stream_native(stream));
    cr_assert_eq(wrp_device_arch(device), 0);
    OK(wrp_capture_begin(stream, &WRP_SIZED(wrp_capture_options, .flags = WRP_CAPTURE_NATIVE_ONLY), &err));
    OK(add(x, 2));
    wrp_graph *graph = end();
    REFUSED(wrp_graph_native(graph, &native, NULL, &err), WRP_UNSUPPORTED, "no native graphs");
    REFUSED(wrp_graph_issue(graph, stream, &err), WRP_UNSUPPORTED, "no native graphs");
    REFUSED(wrp_graph_save(graph, in_scratch("g"), NULL, &err), WRP_UNSUPPORTED, "WRP_CAPTURE_NATIVE_ONLY");
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(peek(x, 0), 2);
}
