/* Functions, the limits on a launch, and running a twin's threads. */
#include "conformance/cuda-model/model.h"

enum {
    MAX_BLOCK_DEPTH = 64,
    PORTABLE_CLUSTER = 8,
    LARGEST_CLUSTER = 16,
    ARGUMENT_ALIGNMENT = 64
};

typedef struct launch {
    const struct function *entry; /* the work holds on to its module */
    twin_thunk *twin;
    twin_row shape;
    void *params[]; /* the values follow */
} launch;

static uint64_t volume(twin_index size) {
    return (uint64_t)size.x * size.y * size.z;
}

static twin_index index_in(twin_index size, uint64_t number) {
    if (number < size.x) return (twin_index){(unsigned)number, 0, 0};
    return (twin_index){(unsigned)(number % size.x), (unsigned)(number / size.x % size.y),
                        (unsigned)(number / size.x / size.y)};
}

static void run_in_order(const launch *asked, twin_row row) {
    row.thread_count = row.block_size.x;
    for (uint64_t block = 0; block < volume(row.grid_size); block++) {
        row.block = index_in(row.grid_size, block);
        for (row.thread.z = 0; row.thread.z < row.block_size.z; row.thread.z++)
            for (row.thread.y = 0; row.thread.y < row.block_size.y; row.thread.y++) asked->twin(asked->params, &row);
    }
}

/* Each step of the scramble permutes the numbers below a power of two. Those that name no thread are skipped. */
static void run_in_disorder(const launch *asked, twin_row row) {
    uint64_t per_block = volume(row.block_size), count = volume(row.grid_size) * per_block;
    int bits = 64 - __builtin_clzll(count);
    uint64_t mask = UINT64_MAX >> (64 - bits), offset = next_random(), odd = next_random() | 1;
    row.thread_count = 1;
    for (uint64_t i = 0; i <= mask; i++) {
        uint64_t number = (i * odd + offset) & mask;
        number = ((number ^ number >> (bits + 1) / 2) * 0x2545f4914f6cdd1dU) & mask;
        if (number >= count) continue;
        row.block = index_in(row.grid_size, number / per_block);
        row.thread = index_in(row.block_size, number % per_block);
        asked->twin(asked->params, &row);
    }
}

static void show_to_watcher(const launch *asked, const char *name) {
    if (!kernel_watcher) violate("%s has no twin, so the model cannot run it", name);
    size_t count = asked->entry->params.count, *sizes = zeroed(count + 1, sizeof *sizes);
    for (size_t i = 0; i < count; i++) sizes[i] = asked->entry->params.at[i].size;
    wrp_model_launch shown = {.name = name, .param_count = count, .param_sizes = sizes, .params = asked->params};
    memcpy(shown.grid, &asked->shape.grid_size, sizeof shown.grid);
    memcpy(shown.block, &asked->shape.block_size, sizeof shown.block);
    kernel_watcher(&shown);
    free(sizes);
}

static void run_kernel(const work *running) {
    const launch *asked = running->details;
    if (!asked->twin) {
        show_to_watcher(asked, running->name);
        return;
    }
    memcpy(counters.grid, &asked->shape.grid_size, sizeof counters.grid);
    memcpy(counters.block, &asked->shape.block_size, sizeof counters.block);
    counters.shared_size = asked->shape.shared_size;
    (runs_in_disorder ? run_in_disorder : run_in_order)(asked, asked->shape);
}

static CUresult check_shape(const struct function *entry, const twin_row *shape) {
    twin_index grid = shape->grid_size, block = shape->block_size;
    REQUIRE(grid.x && grid.y && grid.z && block.x && block.y && block.z, INVALID_VALUE, "[C18] an extent is 0");
    REQUIRE(grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX, INVALID_VALUE,
            "the grid is too large");
    REQUIRE(block.x <= MAX_BLOCK_THREADS && block.y <= MAX_BLOCK_THREADS && block.z <= MAX_BLOCK_DEPTH &&
                volume(block) <= entry->max_threads,
            INVALID_VALUE, "the block is too large for %s", entry->name);
    REQUIRE(!entry->required_block[0] || memcmp(&block, entry->required_block, sizeof block) == 0, INVALID_VALUE,
            "%s requires another block size", entry->name);
    REQUIRE(shape->shared_size <= entry->dynamic_shared_limit, INVALID_VALUE,
            "[A10] %s is allowed %u bytes of dynamic shared memory", entry->name, entry->dynamic_shared_limit);
    const unsigned *cluster = entry->cluster;
    if (!cluster[0] || !cluster[1] || !cluster[2]) return CUDA_SUCCESS;
    REQUIRE(grid.x % cluster[0] == 0 && grid.y % cluster[1] == 0 && grid.z % cluster[2] == 0, INVALID_CLUSTER_SIZE,
            "the grid is not a multiple of the cluster");
    REQUIRE(cluster[0] * cluster[1] * cluster[2] <= (entry->allows_large_cluster ? LARGEST_CLUSTER : PORTABLE_CLUSTER),
            INVALID_CLUSTER_SIZE, "the cluster is too large");
    return CUDA_SUCCESS;
}

/* The driver is not told what a kernel touches, so every word that could name something counts as a write to it all. */
static void add_footprint(work *kernel, const char *values, size_t size) {
    uint64_t stamp = next_stamp();
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, values + at, sizeof word);
        const condition *named = peek_handle(HANDLE_condition, as_pointer(word));
        resource *used = named ? named->value_resource : allocation_at(word);
        if (!used || used->stamp == stamp) continue;
        used->stamp = stamp;
        add_whole(kernel, used);
    }
}

CUresult make_kernel(const CUDA_KERNEL_NODE_PARAMS *params, work **out) {
    FIND(function, entry, params->func);
    REQUIRE(!params->kernelParams || !params->extra, INVALID_VALUE, "[A7] the arguments are given in both forms");
    if (params->extra) violate("packed arguments are not modelled");
    REQUIRE(params->kernelParams || !entry->params.count, INVALID_VALUE, "[A7] %s takes arguments", entry->name);
    twin_row shape = {.grid_size = {params->gridDimX, params->gridDimY, params->gridDimZ},
                      .block_size = {params->blockDimX, params->blockDimY, params->blockDimZ},
                      .shared_size = params->sharedMemBytes,
                      .set_conditional = set_conditional};
    TRY(check_shape(entry, &shape));
    size_t count = entry->params.count;
    launch *asked = zeroed(1, sizeof *asked + count * sizeof(void *) + ARGUMENT_ALIGNMENT + entry->params_size);
    char *values = as_pointer(round_up((uintptr_t)(asked->params + count), ARGUMENT_ALIGNMENT));
    asked->entry = entry;
    asked->twin = entry->twin;
    asked->shape = shape;
    for (size_t i = 0; i < count; i++)
        asked->params[i] =
            memcpy(values + entry->params.at[i].offset, params->kernelParams[i], entry->params.at[i].size);
    *out = new_work(CU_GRAPH_NODE_TYPE_KERNEL, entry->name, run_kernel, NULL, 0);
    (*out)->details = asked;
    add_whole(*out, entry->code);
    add_footprint(*out, values, entry->params_size);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                        void **kernelParams, void **extra) {
    ENTER(0);
    stream *on = NULL;
    TRY(find_usable_stream(hStream, &on));
    CUDA_KERNEL_NODE_PARAMS params = {f,         gridDimX,       gridDimY,     gridDimZ, blockDimX, blockDimY,
                                      blockDimZ, sharedMemBytes, kernelParams, extra,    NULL,      NULL};
    work *made = NULL;
    TRY(make_kernel(&params, &made));
    submit(on, made);
    return CUDA_SUCCESS;
}

CUresult cuFuncLoad(CUfunction function) {
    ENTER(ALLOCATES);
    FIND(function, entry, function);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset, size_t *paramSize) {
    ENTER(0);
    FIND(function, entry, func);
    REQUIRE(paramIndex < entry->params.count, INVALID_VALUE, "[A8] %s has no parameter %zu", entry->name, paramIndex);
    REQUIRE(paramOffset, INVALID_VALUE, "only the size is optional");
    *paramOffset = entry->params.at[paramIndex].offset;
    if (paramSize) *paramSize = entry->params.at[paramIndex].size;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
    ENTER(0);
    FIND(function, entry, hfunc);
    switch ((int)attrib) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *pi = (int)entry->max_threads; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *pi = (int)entry->static_shared_size; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *pi = (int)entry->dynamic_shared_limit; break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: *pi = (int)entry->cluster[0]; break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: *pi = (int)entry->cluster[1]; break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: *pi = (int)entry->cluster[2]; break;
    default: violate("function attribute %d is not modelled", attrib);
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
    ENTER(0);
    FIND(function, entry, hfunc);
    if (attrib == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
        entry->allows_large_cluster = value;
        return CUDA_SUCCESS;
    }
    if (attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        violate("function attribute %d is not modelled", attrib);
    REQUIRE(value >= 0 && (unsigned)value + entry->static_shared_size <= OPT_IN_SHARED_SIZE, INVALID_VALUE,
            "[A10] %d bytes of dynamic shared memory do not fit", value);
    entry->dynamic_shared_limit = (unsigned)value;
    return CUDA_SUCCESS;
}
