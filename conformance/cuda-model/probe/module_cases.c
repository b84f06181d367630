/* Loading modules, launching kernels, and what the driver says of them. */
#include "conformance/cuda-model/probe/probe.h"

#include <stdint.h>
#include <stdlib.h>

static void setter_resolves(int variant) {
    (void)variant;
    chain top = chain_new(), body = chain_if(&top, 0);
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(7)));
    rig_write(0, 1);
    MUST(cuGraphLaunch(rig_instantiate(top.graph), rig.stream));
    say("%d", rig_read(1));
}

static void parameter_layout(int variant) {
    (void)variant;
    size_t offset = 0, size = 0;
    for (size_t i = 0; i < 4; i++) {
        MUST(cuFuncGetParamInfo(rig.add_up, i, &offset, &size));
        say("%zu at %zu", size, offset);
    }
    say_result("past the last", cu.cuFuncGetParamInfo(rig.add_up, 4, &offset, &size));
    static struct { /* static, so that its padding is zero */
        char small;
        double large;
    } mixed = {20, 300};
    rig_launch(rig.stream, rig.add_up, ARGS(&(char){1}, &mixed, &(short){4000}, WORD(0)));
    say("sum %d", rig_read(0));
}

static void function_limits(int variant) {
    (void)variant;
    int threads = 0, shared_size = 0, cluster_width = 0, most = 0;
    MUST(cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, rig.add_up));
    MUST(cuFuncGetAttribute(&shared_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, rig.add_up));
    MUST(cuFuncGetAttribute(&cluster_width, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, rig.add_up));
    say("%d threads, %d shared bytes, cluster width %d", threads, shared_size, cluster_width);
    MUST(cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 0));
    MUST(cuFuncSetAttribute(rig.store, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most));
    MUST(cuLaunchKernel(rig.store, 1, 1, 1, 1, 1, 1, (unsigned)most, rig.stream, ARGS(WORD(0), INT(5)), NULL));
    say("with all shared memory %d", rig_read(0));
}

static void globals_per_load(int variant) {
    (void)variant;
    CUmodule second = NULL;
    CUfunction count_calls = NULL;
    char *image = rig_read_image("kernels.ptx");
    MUST(cuModuleLoadDataEx(&second, image, 0, NULL, NULL));
    free(image);
    MUST(cuModuleGetFunction(&count_calls, second, "count_calls"));
    rig_launch(rig.stream, rig.count_calls, ARGS(WORD(0)));
    rig_launch(rig.stream, rig.count_calls, ARGS(WORD(0)));
    rig_launch(rig.stream, count_calls, ARGS(WORD(1)));
    say("%d and %d", rig_read(0), rig_read(1));
}

static void load_bad_ptx(const char *what, const char *text) {
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(uintptr_t)sizeof log}; // NOLINT(performance-no-int-to-ptr): so cuda.h has it
    CUmodule module = NULL;
    CUresult result = cu.cuModuleLoadDataEx(&module, text, 2, options, values);
    say("%s: %s, %s", what, rig_name_of(result), *log ? "with a log" : "no log");
}

static void bad_ptx(int variant) {
    (void)variant;
    load_bad_ptx("cut short", ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() {\n");
    load_bad_ptx("too new", ".version 99.0\n.target sm_75\n.address_size 64\n.visible .entry k() { ret; }\n");
    load_bad_ptx("for sm_120", ".version 8.7\n.target sm_120\n.address_size 64\n.visible .entry k() { ret; }\n");
}

static void say_reach(const char *what, CUdeviceptr address) {
    CUdeviceptr seen = 0;
    CUresult result = cu.cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address);
    say("%s: %s", what, result ? rig_name_of(result) : seen == address ? "the same address" : "another address");
}

static void reachable_memory(int variant) {
    void *pinned = NULL;
    MUST(cuMemHostAlloc(&pinned, 64, 0));
    if (variant) {
        say_reach("pageable", (uintptr_t)&pinned);
        return;
    }
    say_reach("device", rig.word[0] + 3);
    say_reach("pinned", (uintptr_t)pinned);
}

static void empty_work(int variant) {
    (void)variant;
    CUdeviceptr nothing = 0;
    CUlogIterator mark = 0;
    char log[4096];
    size_t size = sizeof log;
    MUST(cuLogsCurrent(&mark, 0));
    say_result("allocation", cu.cuMemAlloc(&nothing, 0));
    say_result("grid", cu.cuLaunchKernel(rig.add, 0, 1, 1, 1, 1, 1, 0, rig.stream, ARGS(WORD(0), INT(1)), NULL));
    MUST(cuLogsDumpToMemory(&mark, log, &size, 0));
    say(size ? "logged" : "not logged");
    rig_begin();
    say_result("fill", cu.cuMemsetD8Async(rig.word[0], 0, 0, rig.stream));
    say_result("copy", cu.cuMemcpyDtoDAsync(rig.word[0], rig.word[1], 0, rig.stream));
    CUgraph graph = rig_end();
    MUST(cuGraphGetNodes(graph, NULL, &size));
    say("%zu nodes", size);
    CUgraphNode node = NULL;
    CUDA_MEMSET_NODE_PARAMS fill = {.dst = rig.word[0], .elementSize = 1, .width = 0, .height = 1};
    say_result("fill node", cu.cuGraphAddMemsetNode(&node, graph, NULL, 0, &fill, rig.context));
}

const probe_case module_cases[] = {
    {"N13 setter in PTX", RELIED_ON, .run = setter_resolves},
    /* The cubin suits only one family of GPUs. There, every test of the backend depends on this too. */
    {"N13 setter in a cubin", INFORMATIONAL, setter_resolves, .module_file = "kernels.cubin"},
    {"A8 parameter layout", RELIED_ON, .run = parameter_layout},
    {"A10 function limits", RELIED_ON, .run = function_limits},
    {"A12 bad PTX", INFORMATIONAL, .run = bad_ptx},
    {"globals of each load", RELIED_ON, .run = globals_per_load},
    {"memory that the device reaches", RELIED_ON, .run = reachable_memory},
    /* Some systems let a GPU reach all memory. */
    {"pageable memory", INFORMATIONAL, reachable_memory, .variant = 1},
    {"C18 empty work", INFORMATIONAL, .run = empty_work},
    {0},
};
