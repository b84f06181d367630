/* Source modules on any driver. The GPU bundle runs these. */
#include "conformance/unit/source_devices.h"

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

TEST(cuda_source_backend, c_means_the_same_on_both_devices) {
    expect_what_c_gives();
    use_cuda();
    expect_what_c_gives();
}

TEST(cuda_source_backend, each_device_runs_what_the_other_captured) {
    const char *from_cpu = save_adding(load_source(ADDING_SOURCE), "cpu");
    use_cuda();
    cr_assert_eq(total_after_launch(load(from_cpu)), 307);
    const char *from_cuda = save_adding(load_source(ADDING_SOURCE), "cuda");
    use_cpu();
    cr_assert_eq(total_after_launch(load(from_cuda)), 307);
}

static const char *save_with_block_size(uint64_t block_size) {
    wrp_module *module = load_source("#include \"wrp_kernel.h\"\n"
                                     "WRP_KERNEL(count, 1, (wrp_array, total)) {\n"
                                     "#ifdef __CUDACC__\n"
                                     "    WRP_ATOMIC_ADD(WRP_AT(int32_t, total, 0), 1000 * gridDim.x + blockDim.x);\n"
                                     "#endif\n"
                                     "}\n");
    wrp_view total = INTS(0);
    begin();
    OK(wrp_launch(stream,
                  &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = "count", .extents = {100}, .arg_count = 1,
                             .args = (wrp_arg[]){wrp_arg_array(total)}, .block_size = block_size, .max_blocks = 2),
                  &err));
    OK(wrp_capture_bind(stream, "total", total, &err));
    const char *path = in_scratch(pool_format(&memory, "%d", (int)block_size));
    OK(wrp_graph_save(end(), path, NULL, &err));
    return path;
}

TEST(cuda_source_backend, a_shape_that_the_cpu_ignored_holds_on_cuda) {
    const char *fitting = save_with_block_size(32), *too_large = save_with_block_size(2048);
    use_cuda();
    cr_assert_eq(total_after_launch(load(fitting)), 100 * 2032);
    REFUSED(try_load(too_large), WRP_MALFORMED, "a block of it may have 1024 threads, not 2048");
}
