#include "engine/cuda/library.h"

wrp_status wrp_library_init(wrp_gpu *gpu, wrp_library *library, const wrp_module *module, wrp_error *err) {
    *library = (wrp_library){.module = module, .arena.allocator = module->arena.allocator};
    char log[400] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, wrp_device_pointer(sizeof log - 1)};
    CUmodule handle;
    /* A module's code is followed by the zero byte that PTX needs. */
    wrp_status status =
        WRP_CU(gpu, err, cuModuleLoadDataEx, &handle, module->code.data, WRP_COUNT_OF(options), options, values);
    if (status == WRP_OK)
        library->handle = handle;
    else if (*log)
        wrp_error_prefix(err, "%s", log);
    return status;
}

void wrp_library_deinit(wrp_gpu *gpu, wrp_library *library) {
    const wrp_allocator *allocator = &library->arena.allocator;
    if (library->handle) gpu->cuModuleUnload(library->handle);
    WRP_EACH (kernel, library->kernels) WRP_LIST_DESTROY(allocator, (*kernel)->param_sizes);
    WRP_LIST_DESTROY(allocator, library->kernels);
    wrp_map_deinit(&library->kernel_by_symbol, allocator);
    wrp_arena_deinit(&library->arena);
}

/* The driver has no call for their number, so this goes on until it refuses. */
static wrp_status read_params(wrp_gpu *gpu, wrp_gpu_kernel *kernel, wrp_error *err) {
    for (;;) {
        size_t offset, size;
        CUresult result = gpu->cuFuncGetParamInfo(kernel->function, kernel->param_sizes.count, &offset, &size);
        if (result == CUDA_ERROR_INVALID_VALUE) break;
        WRP_TRY(wrp_gpu_check(gpu, result, "cuFuncGetParamInfo", err));
        if (!WRP_LIST_PUSH(wrp_device_allocator(gpu->device), kernel->param_sizes, (uint32_t)size))
            return WRP_FAIL_NO_MEMORY(err, "a kernel");
    }
    wrp_gpu_skip_log(gpu);
    return WRP_OK;
}

static wrp_status read_kernel(wrp_gpu *gpu, const wrp_library *library, const char *symbol, wrp_gpu_kernel *kernel,
                              wrp_error *err) {
    WRP_TRY_CU(cuModuleGetFunction, &kernel->function, library->handle, symbol);
    WRP_TRY_CU(cuFuncLoad, kernel->function);
    WRP_TRY_CU(cuFuncGetAttribute, &kernel->most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function);
    WRP_TRY_CU(cuFuncGetAttribute, &kernel->static_shared_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel->function);
    WRP_TRY_CU(cuFuncGetAttribute, &kernel->cluster_size, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, kernel->function);
    return read_params(gpu, kernel, err);
}

wrp_status wrp_library_kernel(wrp_gpu *gpu, wrp_library *library, const wrp_kernel_entry *entry, bool forward,
                              wrp_gpu_kernel **out, wrp_error *err) {
    const wrp_allocator *allocator = &library->arena.allocator;
    const char *symbol = forward ? entry->forward_symbol : entry->backward_symbol;
    uint32_t index = wrp_map_find(&library->kernel_by_symbol, 0, wrp_text_bytes(symbol));
    if (index != WRP_MAP_ABSENT) {
        *out = library->kernels.items[index];
        return WRP_OK;
    }
    wrp_gpu_kernel *kernel = *out = wrp_arena_take(&library->arena, 1, sizeof *kernel);
    const char *rank_symbol = wrp_arena_format(&library->arena, "%s_wrp_rank", entry->key);
    symbol = wrp_arena_format(&library->arena, "%s", symbol);
    if (!kernel || !rank_symbol || !symbol || !WRP_LIST_PUSH(allocator, library->kernels, kernel))
        return WRP_FAIL_NO_MEMORY(err, "a kernel");
    kernel->rank = wrp_cuda_code_variable_size(&library->module->cuda, rank_symbol);
    WRP_TRY(read_kernel(gpu, library, symbol, kernel, err));
    if (wrp_map_add(&library->kernel_by_symbol, allocator, 0, wrp_text_bytes(symbol),
                    (uint32_t)library->kernels.count - 1))
        return WRP_OK;
    return WRP_FAIL_NO_MEMORY(err, "a kernel");
}
