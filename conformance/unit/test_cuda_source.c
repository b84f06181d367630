/* Source modules between the CPU and the driver model, and through NVRTC itself. */
#include "engine/format/cuda_module.h"
#include "engine/graph/compile.h"

/* After those, whose parameters would shadow the fixture's device. */
#include "conformance/unit/source_devices.h"

#include <stdlib.h>
#include <unistd.h>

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

TEST(cuda_source, a_driver_that_is_older_than_nvrtc_gets_a_cubin) {
    use_nvrtc_itself();
    device->driver_version = 12090; /* no such device opens, and the toolkit's NVRTC is not newer than the model */
    wrp_arena arena = {.allocator = counting_allocator};
    wrp_bytes made;
    wrp_cuda_code code;
    OK(wrp_compile(device, wrp_text_bytes(ADDING_SOURCE), &arena, &made, &err));
    OK(wrp_cuda_code_read(&code, made, &counting_allocator, &err));
    cr_assert(code.kind == WRP_CUDA_CUBIN && code.arch == 90);
    cr_assert(wrp_cuda_code_has_kernel(&code, "add_cuda_kernel_backward"));
    cr_assert_eq(wrp_cuda_code_variable_size(&code, "add_wrp_rank"), 1);
    wrp_cuda_code_deinit(&code, &counting_allocator);
    wrp_arena_deinit(&arena);
}

TEST(cuda_source, nvrtc_need_not_be_on_the_library_path) {
    EXITS(0, "",
          "folder=$(dirname $(realpath $(ls $WRP_MODEL/toolkit/lib*/libnvrtc.so.13 | head -n 1))) && "
          "ln -s $folder/libnvrtc.so.13 $T && cp $folder/libnvrtc-builtins.so.13.? $T");
    setenv("WRP_NVRTC", in_scratch("libnvrtc.so.13"), true);
    wrp_device_options options = cuda_options();
    options.nvrtc_library = NULL;
    options.cache_dir = in_scratch("cache");
    reopen_device(options);
    load_source(ADDING_SOURCE);
    EXITS(0, in_scratch("libnvrtc-builtins.so"), "cat /proc/%d/maps", getpid());
}

TEST(cuda_source, the_commands_take_a_capture_to_the_other_device) {
    static const char case_json[] = "{\"rounds\": [{\"launches\": 1, \"expect\": {\"total\": \"total.bin\"}}]}";
    save_adding(load_source(ADDING_SOURCE), "graph");
    put_file(in_scratch("case.json"), wrp_text_bytes(case_json));
    put_file(in_scratch("total.bin"), (wrp_bytes){&(int32_t){307}, sizeof(int32_t)});
    EXITS(1, "--compile", "$WRP verify $T");
    EXITS(0, "cpu-loaded", "$WRP verify $T --compile");
    EXITS(0, "model-loaded", "$WRP verify $T --compile --device cuda --model");
    EXITS(2, "cpu or cuda", "$WRP verify $T --device gpu");
    EXITS(0, "",
          "model=$(realpath $WRP_MODEL/libcuda-model.so) && ln -s $model $T/libcuda.so.1 && LD_LIBRARY_PATH=$T "
          "WRP_NVRTC=$model $WRP run $T/graph --device cuda --compile --get total=$T/got && cmp $T/got $T/total.bin");
    put_file(in_scratch("total.bin"), (wrp_bytes){&(int32_t){7}, sizeof(int32_t)});
    EXITS(1, "repeat: wrp verify --compile --device cuda --model", "$WRP verify $T --compile --device cuda --model");

    use_cuda();
    save_adding(load_source(ADDING_SOURCE), "cuda");
    EXITS(0, "cuda: linked kernels_", "$WRP link --compile $T/cuda");
    EXITS(0, "", "WRP_CC=/nowhere $WRP run $T/cuda --compile --get total=$T/again && cmp $T/got $T/again");
    cr_assert_eq(total_after_launch(load(in_scratch("cuda"))), 307);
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
