#include "engine/cuda/kernel_call.h"

enum {
    FIRST_ARCH_WITH_CLUSTERS = 90,
    LARGEST_PORTABLE_CLUSTER = 8,
    USUAL_SHARED_SIZE = 48 << 10,
    /* A lean kernel works out its place along x in 32 bits. */
    LEAN_ROW_THREADS = 1 << 24,
    MOST_ROWS = 65535
};

/* The driver takes the count and the sizes from the kernel, and would read past ours. */
static wrp_status check_parameters(const wrp_gpu_kernel *kernel, const wrp_launch_op *launch, wrp_error *err) {
    const uint32_t *sizes = kernel->param_sizes.items;
    uint32_t count = wrp_launch_argument_count(launch);
    if (kernel->rank && kernel->rank != launch->rank)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it has rank %" PRIu64 ", not %" PRIu64, kernel->rank, launch->rank);
    if (!kernel->param_sizes.count || sizes[0] != wrp_bounds_size(launch))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "its first parameter is not the bounds of rank %" PRIu64,
                        launch->rank);
    if (kernel->param_sizes.count - 1 != count)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it takes %zu arguments%s, not %" PRIu32,
                        kernel->param_sizes.count - 1, launch->forward ? "" : " and adjoints", count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = i % launch->param_count, size = launch->arguments[i].size;
        /* An indexed array's adjoint may take the room of its argument, as it does on the CPU. */
        if (sizes[i + 1] != size && sizes[i + 1] != launch->arguments[number].size)
            return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                            "%s %" PRIu32 " has %" PRIu32 " bytes, and the kernel takes %" PRIu32,
                            i == number ? "argument" : "adjoint", number, size, sizes[i + 1]);
    }
    return WRP_OK;
}

static uint64_t divide_up(uint64_t total, uint64_t part) {
    return total / part + (total % part != 0);
}

static wrp_status size_grid(const wrp_launch_op *launch, uint64_t cluster, CUDA_KERNEL_NODE_PARAMS *params,
                            wrp_error *err) {
    uint64_t blocks = divide_up(launch->grid_threads, params->blockDimX), widest;
    if (launch->looping)
        widest = (int32_t)launch->max_blocks > 0 ? launch->max_blocks : INT32_MAX;
    else
        widest = WRP_MAX(LEAN_ROW_THREADS / params->blockDimX, cluster);
    bool capped = launch->looping && blocks > widest;
    uint64_t width = WRP_MIN(blocks, widest) / cluster * cluster;
    if (!width || (!capped && blocks % cluster))
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%" PRIu64 " blocks are no multiple of its cluster size, %" PRIu64,
                        capped ? widest : blocks, cluster);
    uint64_t rows = launch->looping ? 1 : divide_up(blocks, width), layers = divide_up(rows, MOST_ROWS);
    if (layers > MOST_ROWS)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%" PRIu64 " threads do not fit in a grid", launch->grid_threads);
    params->gridDimX = (unsigned)width;
    params->gridDimY = (unsigned)WRP_MIN(rows, MOST_ROWS);
    params->gridDimZ = (unsigned)layers;
    return WRP_OK;
}

static wrp_status grant_shared_memory(wrp_gpu *gpu, wrp_gpu_kernel *kernel, uint64_t size, wrp_error *err) {
    uint64_t total = size + (uint64_t)kernel->static_shared_size;
    if (total <= USUAL_SHARED_SIZE || size <= kernel->granted_shared_size) return WRP_OK;
    if (total > (uint64_t)gpu->most_shared_size)
        return WRP_FAIL(err, WRP_MISMATCH, "it needs %" PRIu64 " bytes of shared memory, and this GPU has %d", total,
                        gpu->most_shared_size);
    WRP_TRY_CU(cuFuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)size);
    kernel->granted_shared_size = size;
    return WRP_OK;
}

static wrp_status grant_clusters(wrp_gpu *gpu, wrp_gpu_kernel *kernel, uint64_t cluster, wrp_error *err) {
    if (kernel->cluster_size > 1 && (uint64_t)kernel->cluster_size != cluster)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "it was compiled for clusters of %d blocks, not %" PRIu64,
                        kernel->cluster_size, cluster);
    if (cluster <= LARGEST_PORTABLE_CLUSTER || kernel->granted_large_clusters) return WRP_OK;
    WRP_TRY_CU(cuFuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    kernel->granted_large_clusters = true;
    return WRP_OK;
}

wrp_status wrp_kernel_call_plan(wrp_gpu *gpu, wrp_library *library, const wrp_program *program,
                                const wrp_launch_op *launch, wrp_kernel_call *call, wrp_error *err) {
    wrp_gpu_kernel *kernel;
    WRP_TRY(wrp_library_kernel(gpu, library, &program->kernels.items[launch->kernel], launch->forward, &kernel, err));
    WRP_TRY(check_parameters(kernel, launch, err));
    int block_size = (int32_t)launch->block_size > 0 ? (int)launch->block_size : WRP_USUAL_BLOCK_SIZE;
    *call = (wrp_kernel_call){kernel,
                              {.func = kernel->function,
                               .blockDimX = (unsigned)block_size,
                               .blockDimY = 1,
                               .blockDimZ = 1,
                               .sharedMemBytes = (unsigned)launch->shared_size}};
    if (!launch->thread_count || !launch->grid_threads) return WRP_OK;
    if (block_size > kernel->most_threads)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "a block of it may have %d threads, not %d", kernel->most_threads,
                        block_size);
    uint64_t cluster = gpu->device->arch < FIRST_ARCH_WITH_CLUSTERS ? 1 : WRP_MAX(launch->cluster_size, 1);
    WRP_TRY(grant_clusters(gpu, kernel, cluster, err));
    WRP_TRY(grant_shared_memory(gpu, kernel, launch->shared_size, err));
    return size_grid(launch, cluster, &call->params, err);
}
