/* Warp's convention for CUDA kernels. Each grid is worked out here from the rule, for a given number of threads. */
#include "conformance/unit/cuda_harness.h"

static wrp_module *shapes(void) {
    if (wrp_device_arch(device) < 90) cr_skip_test("clusters need sm_90");
    return load_module(cuda_module("shapes.ptx"));
}

static wrp_status launch_shape(wrp_module *module, wrp_launch_desc desc, wrp_view items, wrp_view shape) {
    wrp_arg args[] = {wrp_arg_array(wrp_view_retype(items, WRP_U8, 1)), wrp_arg_array(shape)};
    desc.struct_size = sizeof desc;
    desc.module = module;
    desc.args = args;
    desc.arg_count = 2;
    return wrp_launch(stream, &desc, &err);
}

static wrp_status if_body(wrp_stream *on, void *user, wrp_error *error) {
    (void)on;
    return wrp_launch(stream, user, error);
}

/* From a file, inside a body, on a module that nothing has given attributes to. `wanted` is the grid, the block and the
 * shared memory. */
static void expect_shape(wrp_module *module, wrp_launch_desc desc, const int32_t wanted[5]) {
    size_t count = (size_t)desc.extents[0], words = count / 4 + 1;
    uint8_t *visits = pool_take(&memory, words, 4);
    wrp_view items = wrp_view_retype(int_buffer((void *)visits, words), WRP_U8, 1), shape = INTS(0, 0, 0, 0, 0);
    wrp_arg args[] = {wrp_arg_array(items), wrp_arg_array(shape)};
    desc.struct_size = sizeof desc, desc.module = module, desc.args = args, desc.arg_count = 2;
    wrp_view yes = INTS(1);
    begin();
    OK(wrp_if(stream, yes, if_body, NULL, &desc, &err));
    OK(wrp_capture_bind(stream, "items", items, &err));
    OK(wrp_capture_bind(stream, "shape", shape, &err));
    wrp_graph *graph = saved_and_loaded(end());
    OK(wrp_graph_rebind(graph, "shape", shape, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    expect_ints(shape, wanted, 5, (int)count);
    OK(wrp_graph_get(graph, "items", visits, 4 * words, &err));
    cr_assert(visits[0] == 1 && memcmp(visits, visits + 1, count - 1) == 0 && visits[count] == 0,
              "not every one of %zu items was visited once", count);
}

#define SHAPE(...)      \
    (wrp_launch_desc) { \
        __VA_ARGS__     \
    }
#define GRID(...)       \
    (const int32_t[]) { \
        __VA_ARGS__     \
    }

CUDA_TEST(cuda_kernels, a_looping_kernel_is_capped_by_max_blocks) {
    wrp_module *module = shapes();
    expect_shape(module, SHAPE(.kernel = "looping", .extents = {1025}), GRID(5, 1, 1, 256, 0));
    expect_shape(module, SHAPE(.kernel = "looping", .extents = {1000}, .block_size = 96, .max_blocks = 7),
                 GRID(7, 1, 1, 96, 0));
}

CUDA_TEST(cuda_kernels, a_lean_kernel_gets_a_thread_for_each_item) {
    wrp_module *module = shapes();
    expect_shape(module, SHAPE(.kernel = "lean", .flags = WRP_LAUNCH_LEAN, .extents = {1025}, .max_blocks = 2),
                 GRID(5, 1, 1, 256, 0));
    expect_shape(module, SHAPE(.kernel = "lean", .flags = WRP_LAUNCH_LEAN, .extents = {(1 << 24) + 1}),
                 GRID(65536, 2, 1, 256, 0));
}

CUDA_TEST(cuda_kernels, a_grid_holds_whole_clusters) {
    wrp_module *module = shapes();
    expect_shape(module, SHAPE(.kernel = "looping_in_fours", .extents = {2000}, .cluster_size = 4),
                 GRID(8, 1, 1, 256, 0));
    expect_shape(module, SHAPE(.kernel = "looping_in_fours", .extents = {2500}, .max_blocks = 7, .cluster_size = 4),
                 GRID(4, 1, 1, 256, 0));
    expect_shape(module,
                 SHAPE(.kernel = "looping_in_sixteens", .extents = {1024}, .block_size = 32, .cluster_size = 16),
                 GRID(32, 1, 1, 32, 0));
    expect_shape(
        module,
        SHAPE(.kernel = "lean_in_threes", .flags = WRP_LAUNCH_LEAN, .extents = {65538 * 256LL}, .cluster_size = 3),
        GRID(65535, 2, 1, 256, 0));
}

CUDA_TEST(cuda_kernels, shared_memory_goes_past_48_kib) {
    expect_shape(shapes(), SHAPE(.kernel = "looping", .extents = {9}, .shared_size = 90000), GRID(1, 1, 1, 256, 90000));
}

CUDA_TEST(cuda_kernels, a_launch_that_the_driver_would_refuse_says_why) {
    wrp_module *module = shapes();
    wrp_view items = INTS(0), shape = INTS(0, 0, 0, 0, 0);
#define TRY(...) launch_shape(module, SHAPE(__VA_ARGS__), items, shape)
    REFUSED(TRY(.kernel = "narrow", .extents = {4}), WRP_INVALID_ARGUMENT, "may have 64 threads, not 256");
    REFUSED(TRY(.kernel = "looping", .extents = {4}, .shared_size = 1 << 20), WRP_MISMATCH, "1048576 bytes of shared");
    REFUSED(TRY(.kernel = "looping_in_fours", .extents = {4}), WRP_INVALID_ARGUMENT, "clusters of 4 blocks, not 1");
    REFUSED(TRY(.kernel = "looping_in_fours", .extents = {4}, .cluster_size = 4), WRP_INVALID_ARGUMENT,
            "1 blocks are no multiple of its cluster size, 4");
    REFUSED(TRY(.kernel = "looping_in_fours", .extents = {2048}, .max_blocks = 3, .cluster_size = 4),
            WRP_INVALID_ARGUMENT, "3 blocks are no multiple");
    REFUSED(TRY(.kernel = "looping", .rank = 3, .extents = {1, 1, 1}), WRP_INVALID_ARGUMENT, "bounds of rank 3");
    REFUSED(TRY(.kernel = "looping", .extents = {4}, .block_size = 1ULL << 32), WRP_INVALID_ARGUMENT, "too large");
    REFUSED(TRY(.kernel = "absent", .extents = {4}), WRP_NOT_FOUND, "absent_cuda_kernel_forward");
    EXPECT_INTS(items, 0);
}

CUDA_TEST(cuda_kernels, arguments_are_held_to_the_kernels_own_in_ptx_and_in_a_cubin) {
    wrp_view x = INTS(0);
    for (int cubin = 0; cubin <= (wrp_device_arch(device) == 90); cubin++) {
        wrp_module *module = load_module(cuda_module(cubin ? "basic.cubin" : "basic.ptx"));
        wrp_arg args[] = {wrp_arg_array(x), wrp_arg_i32(1)};
        REFUSED(LAUNCH(module, "add", 1, args[0]), WRP_INVALID_ARGUMENT, "takes 2 arguments, not 1");
        REFUSED(LAUNCH(module, "add", 1, args[0], wrp_arg_i64(1)), WRP_INVALID_ARGUMENT,
                "argument 1 has 8 bytes, and the kernel takes 4");
        REFUSED(wrp_launch(stream,
                           &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = "add", .rank = 2, .extents = {1, 1},
                                      .args = args, .arg_count = 2),
                           &err),
                WRP_INVALID_ARGUMENT, "rank 1, not 2");
        OK(LAUNCH(module, "add", 1, args[0], args[1]));
        EXPECT_INTS(x, cubin + 1);
    }
}

CUDA_TEST(cuda_kernels, an_indexed_arrays_adjoint_may_be_as_wide_as_its_argument) {
    wrp_view x = INTS(0), grad = INTS(0);
    wrp_arg arg = wrp_arg_indexed(x, &x), adjoint = wrp_arg_array(grad);
    OK(wrp_launch(stream,
                  &WRP_SIZED(wrp_launch_desc, .module = shapes(), .kernel = "wide_adjoint",
                             .flags = WRP_LAUNCH_BACKWARD, .extents = {1}, .block_size = 1, .args = &arg,
                             .arg_count = 1, .adjoints = &adjoint),
                  &err));
    EXPECT_INTS(grad, 7);
}

CUDA_TEST(cuda_kernels, each_graph_starts_with_the_modules_variables_as_compiled) {
    wrp_view out = INTS(0);
    wrp_launch_desc count = WRP_SIZED(wrp_launch_desc, .module = shapes(), .kernel = "count_calls", .extents = {1},
                                      .block_size = 1, .args = (wrp_arg[]){wrp_arg_array(out)}, .arg_count = 1);
    for (int i = 0; i < 3; i++) OK(wrp_launch(stream, &count, &err));
    EXPECT_INTS(out, 103);
    for (int i = 0; i < 2; i++) {
        begin();
        OK(wrp_launch(stream, &count, &err));
        wrp_graph *graph = end();
        for (int k = 0; k < 2; k++) OK(wrp_graph_launch(graph, NULL, &err));
        EXPECT_INTS(out, 102);
    }
}
