#include "conformance/cuda-model/probe/rig.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

driver_table cu;
driver_rig rig;

const char *rig_name_of(CUresult result) {
    const char *name = NULL;
    if (cu.cuGetErrorName(result, &name) == CUDA_SUCCESS) return name;
    static char number[32];
    snprintf(number, sizeof number, "result %d", result);
    return number;
}

void rig_check(CUresult result, const char *call) {
    if (result != CUDA_SUCCESS) rig.on_failure(call, rig_name_of(result));
}

char *rig_read_image(const char *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", rig.folder, file);
    FILE *opened = fopen(path, "rbe");
    long size = opened && fseek(opened, 0, SEEK_END) == 0 ? ftell(opened) : -1;
    char *image = size > 0 ? calloc(1, (size_t)size + 1) : NULL;
    if (!image || fseek(opened, 0, SEEK_SET) != 0 || fread(image, (size_t)size, 1, opened) != 1)
        rig.on_failure(path, "cannot be read");
    if (opened) fclose(opened);
    return image;
}

/* Loaded now, so that no capture sees a lazy load. */
static CUfunction load_kernel(const char *name) {
    CUfunction kernel = NULL;
    MUST(cuModuleGetFunction(&kernel, rig.module, name));
    MUST(cuFuncLoad(kernel));
    return kernel;
}

void rig_open(const char *module_file) {
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&rig.context, 0));
    MUST(cuCtxPushCurrent(rig.context));
    rig.stream = rig_new_stream();
    char *image = rig_read_image(module_file);
    MUST(cuModuleLoadDataEx(&rig.module, image, 0, NULL, NULL));
    free(image);
#define LOAD(name) rig.name = load_kernel(#name);
    RIG_KERNELS(LOAD)
    for (int i = 0; i < RIG_WORDS; i++) {
        MUST(cuMemAlloc(&rig.word[i], sizeof(int)));
        rig_write(i, 0);
    }
}

void rig_close(void) {
    MUST(cuStreamSynchronize(rig.stream));
    for (int i = 0; i < RIG_WORDS; i++) MUST(cuMemFree(rig.word[i]));
    MUST(cuModuleUnload(rig.module));
    MUST(cuStreamDestroy(rig.stream));
    MUST(cuCtxPopCurrent(&rig.context));
    MUST(cuDevicePrimaryCtxRelease(0));
}

CUstream rig_new_stream(void) {
    CUstream made = NULL;
    MUST(cuStreamCreate(&made, CU_STREAM_NON_BLOCKING));
    return made;
}

CUevent rig_new_event(void) {
    CUevent made = NULL;
    MUST(cuEventCreate(&made, CU_EVENT_DISABLE_TIMING));
    return made;
}

void rig_write(int word, int value) {
    MUST(cuMemcpyHtoDAsync(rig.word[word], &value, sizeof value, rig.stream));
    MUST(cuStreamSynchronize(rig.stream));
}

int rig_read(int word) {
    int value = 0;
    MUST(cuMemcpyDtoHAsync(&value, rig.word[word], sizeof value, rig.stream));
    MUST(cuStreamSynchronize(rig.stream));
    return value;
}

CUresult rig_try_launch(CUstream on, CUfunction kernel, void **args) {
    return cu.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, on, args, NULL);
}

void rig_launch(CUstream on, CUfunction kernel, void **args) {
    rig_check(rig_try_launch(on, kernel, args), "cuLaunchKernel");
}

CUDA_KERNEL_NODE_PARAMS rig_kernel_params(CUfunction kernel, void **args) {
    return (CUDA_KERNEL_NODE_PARAMS){kernel, 1, 1, 1, 1, 1, 1, .kernelParams = args};
}

void rig_begin(void) {
    MUST(cuStreamBeginCapture(rig.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

CUgraph rig_end(void) {
    CUgraph graph = NULL;
    MUST(cuStreamEndCapture(rig.stream, &graph));
    return graph;
}

CUgraphExec rig_instantiate(CUgraph graph) {
    CUgraphExec exec = NULL;
    MUST(cuGraphInstantiateWithFlags(&exec, graph, 0));
    return exec;
}

chain chain_new(void) {
    chain made = {0};
    MUST(cuGraphCreate(&made.graph, 0));
    return made;
}

/* The new node gets a variable of its own: a driver may write it before it reads the dependencies. */
CUgraphNode chain_kernel(chain *to, CUfunction kernel, void **args) {
    CUDA_KERNEL_NODE_PARAMS params = rig_kernel_params(kernel, args);
    CUgraphNode added = NULL;
    MUST(cuGraphAddKernelNode(&added, to->graph, to->tail ? &to->tail : NULL, to->tail != NULL, &params));
    return to->tail = added;
}

void chain_child(chain *to, CUgraph child) {
    CUgraphNode added = NULL;
    MUST(cuGraphAddChildGraphNode(&added, to->graph, to->tail ? &to->tail : NULL, to->tail != NULL, child));
    to->tail = added;
}

CUgraphConditionalHandle chain_handle(const chain *in) {
    CUgraphConditionalHandle handle = 0;
    MUST(cuGraphConditionalHandleCreate(&handle, in->graph, rig.context, 0, 0));
    return handle;
}

CUgraphNodeParams rig_conditional_params(CUgraphConditionalHandle handle, CUgraphConditionalNodeType type) {
    /* The union's first member spans all of it, so this zeroes every byte. */
    CUgraphNodeParams params = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL, .reserved1 = {0}};
    params.conditional.handle = handle;
    params.conditional.type = type;
    params.conditional.size = 1;
    params.conditional.ctx = rig.context;
    return params;
}

chain chain_conditional(chain *to, CUgraphConditionalHandle handle, CUgraphConditionalNodeType type) {
    CUgraphNodeParams params = rig_conditional_params(handle, type);
    CUgraphNode added = NULL;
    MUST(cuGraphAddNode(&added, to->graph, to->tail ? &to->tail : NULL, NULL, to->tail != NULL, &params));
    to->tail = added;
    return (chain){params.conditional.phGraph_out[0], NULL};
}

chain chain_if(chain *to, int word) {
    CUgraphConditionalHandle handle = chain_handle(to);
    chain_kernel(to, rig.set_condition, ARGS(&handle, WORD(word)));
    return chain_conditional(to, handle, CU_GRAPH_COND_TYPE_IF);
}

chain chain_while(chain *to, int word, CUgraphConditionalHandle *handle) {
    *handle = chain_handle(to);
    chain_kernel(to, rig.set_condition, ARGS(handle, WORD(word)));
    return chain_conditional(to, *handle, CU_GRAPH_COND_TYPE_WHILE);
}
