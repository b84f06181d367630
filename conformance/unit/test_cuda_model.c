/* The driver model's own tests. A backend that passes on the model is only as right as these rules are enforced. */
#include "conformance/cuda-model/controls.h"
#include "conformance/cuda-model/probe/rig.h"
#include "conformance/unit/harness.h"
#include "engine/cuda/cub.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPORTED(name) ((__typeof__(name) *)dlsym(cu.library, #name))
#define ANSWERS "conformance/cuda-model/probe/answers.json"
#define PROBE "$WRP_MODEL/probe $WRP_MODEL/" WRP_MODEL_LIBRARY " $WRP_MODEL"

enum {
    MESSAGE_SIZE = 1024
};

/* Written by a child that meets a violation. */
static char *child_message;

static void fail_test(const char *what, const char *why) {
    cr_assert_fail("%s: %s", what, why);
}

static void open_model(void) {
    rig.folder = getenv("WRP_MODEL");
    rig.on_failure = fail_test;
    cr_assert_not_null(rig.folder, "$WRP_MODEL must name the model's folder");
    const char *missing = driver_table_open(&cu, pool_format(&memory, "%s/" WRP_MODEL_LIBRARY, rig.folder));
    cr_assert_null(missing, "%s", missing);
    child_message = mmap(NULL, MESSAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsetenv("WRP_MODEL_DISORDER");
    rig_open("kernels.ptx");
}

/* Closing the rig is the last release, so it also shows that the test left nothing behind. */
#define MODEL_TEST(name)             \
    static void name##_on_rig(void); \
    TEST(cuda_model, model_##name) { \
        open_model();                \
        name##_on_rig();             \
        rig_close();                 \
    }                                \
    static void name##_on_rig(void)

static void end_with_message(const char *message) {
    snprintf(child_message, MESSAGE_SIZE, "%s", message);
    _exit(0);
}

static void end_with_refusal(const char *what, const char *why) {
    (void)what;
    end_with_message(why);
}

/* True in the child. The parent goes on when the child has ended. */
static bool in_child(void) {
    snprintf(child_message, MESSAGE_SIZE, "crashed");
    pid_t child = fork();
    if (child != 0) {
        cr_assert_eq(waitpid(child, NULL, 0), child);
        return false;
    }
    signal(SIGSEGV, SIG_DFL);
    rig.on_failure = end_with_refusal;
    EXPORTED(wrp_model_on_violation)(end_with_message);
    return true;
}

/* The statements run in a child, and so change nothing for the rest of the test. */
#define ENDS_IN(words, ...)                \
    do {                                   \
        if (in_child()) {                  \
            __VA_ARGS__;                   \
            end_with_message("no breach"); \
        }                                  \
        CONTAINS(child_message, words);    \
    } while (0)

static void check_refusal(CUresult got, CUresult wanted, const char *words, const char *call) {
    char log[4096];
    size_t size = sizeof log;
    static CUlogIterator seen;
    cr_assert_eq(got, wanted, "%s gave %d", call, got);
    MUST(cuLogsDumpToMemory(&seen, log, &size, 0));
    CONTAINS(log, words);
}
#define GIVES(code, words, call) check_refusal(cu.call, CUDA_ERROR_##code, words, #call)

static CUdeviceptr allocate(size_t size) {
    CUdeviceptr address = 0;
    MUST(cuMemAlloc(&address, size));
    return address;
}

static void download(void *to, CUdeviceptr from, size_t size) {
    MUST(cuMemcpyDtoHAsync(to, from, size, rig.stream));
    MUST(cuStreamSynchronize(rig.stream));
}

static void increment(CUstream on, int word) {
    rig_launch(on, rig.add, ARGS(WORD(word), INT(1)));
}

static void run_once(CUgraph graph) {
    CUgraphExec exec = rig_instantiate(graph);
    MUST(cuGraphLaunch(exec, rig.stream));
    MUST(cuGraphExecDestroy(exec));
    MUST(cuStreamSynchronize(rig.stream));
}

static wrp_model_counters counted(void) {
    return EXPORTED(wrp_model_read_counters)();
}

TEST(cuda_model, probe_gives_the_committed_answers) {
    EXITS(0, "", PROBE " | diff - " ANSWERS);
    EXITS(0, "\"informational\": {}", "WRP_MODEL_DISORDER=1 WRP_MODEL_SEED=7 " PROBE " --expect " ANSWERS);
}

TEST(cuda_model, probe_fails_only_on_what_is_relied_on) {
    EXITS(1, "\"expected\": \"digits 7\"",
          "sed 's/digits 123123/digits 7/' " ANSWERS " >$T/a; " PROBE " --expect $T/a");
    EXITS(0, "\"expected\": \"1 and 2\"", "sed 's/2 and 2/1 and 2/' " ANSWERS " >$T/a; " PROBE " --expect $T/a");
    EXITS(1, "\"expected\": null", "echo {} >$T/a; " PROBE " --expect $T/a");
    EXITS(1, "stopped at cuModuleLoadDataEx", "WRP_MODEL_ARCH=70 " PROBE " --expect " ANSWERS);
    EXITS(2, "NO_DEVICE", "WRP_MODEL_DEVICES=0 " PROBE);
    EXITS(2, "no usable device", "$WRP_MODEL/probe $T/absent.so $WRP_MODEL");
    EXITS(2, "absent.json", PROBE " --expect $T/absent.json");
}

MODEL_TEST(reports_each_kind_of_leak) {
    ENDS_IN("no breach", rig_close());
    ENDS_IN("leaked: memory", allocate(1), rig_close());
    ENDS_IN("leaked: stream", rig_new_stream(), rig_close());
    ENDS_IN("leaked: event", rig_new_event(), rig_close());
    ENDS_IN("leaked: graph", chain_new(), rig_close());
    ENDS_IN("leaked: module", MUST(cuModuleLoadDataEx(&(CUmodule){NULL}, ".version 8.0 .target sm_75", 0, NULL, NULL)),
            rig_close());
}

MODEL_TEST(needs_a_current_context) {
    CUdeviceptr address = 0;
    MUST(cuCtxPopCurrent(NULL));
    GIVES(INVALID_CONTEXT, "[A6]", cuMemAlloc(&address, 1));
    MUST(cuCtxPushCurrent(rig.context));
    CUstream old = rig.stream;
    rig_close();
    rig_open("kernels.cubin");
    ENDS_IN("was destroyed", MUST(cuStreamSynchronize(old)));
}

MODEL_TEST(runs_only_what_is_waited_for) {
    CUstream side = rig_new_stream();
    CUevent event = rig_new_event();
    int source = 1;
    MUST(cuMemcpyHtoDAsync(rig.word[0], &source, sizeof source, side));
    MUST(cuEventRecord(event, side));
    increment(side, 0);
    source = 5;
    cr_assert_eq(rig_read(0), 0);
    MUST(cuStreamWaitEvent(rig.stream, event, 0));
    cr_assert_eq(rig_read(0), 5);
    cr_assert_eq(counted().queued_items, 1);
    cr_assert_eq(cu.cuStreamQuery(side), CUDA_ERROR_NOT_READY);
    MUST(cuStreamQuery(side));
    cr_assert_eq(rig_read(0), 6);
    MUST(cuEventDestroy(event));
    MUST(cuStreamDestroy(side));
}

MODEL_TEST(orders_launches_of_one_executable_and_the_legacy_stream) {
    CUstream blocking = NULL;
    MUST(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
    chain top = chain_new();
    chain_kernel(&top, rig.append, ARGS(WORD(0), INT(2)));
    CUgraphExec exec = rig_instantiate(top.graph);
    rig_launch(NULL, rig.append, ARGS(WORD(0), INT(1)));
    MUST(cuGraphLaunch(exec, blocking));
    MUST(cuGraphLaunch(exec, rig.stream));
    cr_assert_eq(rig_read(0), 122);
    MUST(cuGraphExecDestroy(exec));
    MUST(cuGraphDestroy(top.graph));
    MUST(cuStreamDestroy(blocking));
}

MODEL_TEST(guards_memory) {
    CUdeviceptr fresh = allocate(8), seen = 0;
    int words[2] = {0, 0};
    cr_assert_eq(fresh % 256, 0);
    download(words, fresh, sizeof words);
    cr_assert_neq(words[0], 0, "new memory is not cleared");
    ENDS_IN("crashed", words[0] = *(volatile int *)(uintptr_t)fresh); // NOLINT(performance-no-int-to-ptr)
    ENDS_IN("wrote past", rig_launch(rig.stream, rig.store_at, ARGS(&fresh, INT(2))), rig_read(0));
    ENDS_IN("wrote before", rig_launch(rig.stream, rig.store_at, ARGS(&fresh, INT(-1))), rig_read(0));
    ENDS_IN("[M7]", MUST(cuMemcpyDtoDAsync(fresh, fresh + 2, 4, rig.stream)));
    GIVES(INVALID_VALUE, "within", cuMemsetD8Async(fresh + 1, 0, 8, rig.stream));
    GIVES(INVALID_VALUE, "within", cuMemcpyDtoHAsync(words, fresh + 4, 8, rig.stream));
    GIVES(INVALID_VALUE, "not the start", cuMemFree(fresh + 4));
    GIVES(OUT_OF_MEMORY, "no room", cuMemAlloc(&seen, SIZE_MAX));
    GIVES(INVALID_VALUE, "cannot reach", cuPointerGetAttribute(&seen, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, fresh + 8));
    MUST(cuMemFree(fresh));
    ENDS_IN("already freed", MUST(cuMemFree(fresh)));
    ENDS_IN("freed memory", rig_launch(rig.stream, rig.store, ARGS(&fresh, INT(1))));
    ENDS_IN("freed memory", MUST(cuMemsetD8Async(fresh, 0, 1, rig.stream)));
}

MODEL_TEST(keeps_what_work_still_needs) {
    chain top = chain_new(), body = chain_if(&top, 0);
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    CUgraphExec exec = rig_instantiate(top.graph);
    ENDS_IN("needs this memory", increment(rig.stream, 0), MUST(cuMemFree(rig.word[0])));
    ENDS_IN("needs this module", increment(rig.stream, 0), MUST(cuModuleUnload(rig.module)));
    ENDS_IN("needs this memory", MUST(cuGraphLaunch(exec, rig.stream)), MUST(cuMemFree(rig.word[1])));
    ENDS_IN("freed memory", MUST(cuMemFree(rig.word[1])), MUST(cuGraphLaunch(exec, rig.stream)));
    ENDS_IN("unloaded module", MUST(cuModuleUnload(rig.module)), MUST(cuGraphLaunch(exec, rig.stream)));
    ENDS_IN("nothing waited for", MUST(cuGraphLaunch(exec, rig.stream)), MUST(cuDevicePrimaryCtxRelease(0)));
    ENDS_IN("leaked: executable", MUST(cuGraphDestroy(top.graph)), rig_close());
    ENDS_IN("[N11]", MUST(cuGraphDestroy(body.graph)));
    MUST(cuGraphExecDestroy(exec));
    MUST(cuGraphDestroy(top.graph));
    ENDS_IN("was destroyed", MUST(cuGraphLaunch(exec, rig.stream)));
}

static void *allocate_and_free(void *result) {
    CUdeviceptr address = 0;
    cu.cuCtxPushCurrent(rig.context);
    *(CUresult *)result = cu.cuMemAlloc(&address, 1);
    if (address) cu.cuMemFree(address);
    return NULL;
}

static void *end_capture(void *result) {
    CUgraph graph = NULL;
    cu.cuCtxPushCurrent(rig.context);
    *(CUresult *)result = cu.cuStreamEndCapture(rig.stream, &graph);
    return NULL;
}

static CUresult on_another_thread(void *(*call)(void *)) {
    CUresult result = CUDA_ERROR_UNKNOWN;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, call, &result), 0);
    pthread_join(thread, NULL);
    return result;
}

static void end_failed_capture(CUstream origin) {
    CUgraph graph = NULL;
    GIVES(STREAM_CAPTURE_INVALIDATED, "[C8]", cuStreamEndCapture(origin, &graph));
    cr_assert_null(graph);
}

MODEL_TEST(applies_capture_modes_across_threads) {
    CUresult result = CUDA_ERROR_UNKNOWN;
    MUST(cuStreamBeginCapture(rig.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    cr_assert_eq(on_another_thread(allocate_and_free), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    end_failed_capture(rig.stream);
    rig_begin();
    cr_assert_eq(on_another_thread(allocate_and_free), CUDA_SUCCESS);
    cr_assert_eq(on_another_thread(end_capture), CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
    end_failed_capture(rig.stream);
    MUST(cuStreamBeginCapture(rig.stream, CU_STREAM_CAPTURE_MODE_RELAXED));
    allocate_and_free(&result);
    MUST(cuCtxPopCurrent(NULL));
    cr_assert_eq(result, CUDA_SUCCESS);
    MUST(cuGraphDestroy(rig_end()));
}

MODEL_TEST(keeps_captures_apart) {
    CUstream side = rig_new_stream();
    CUevent event = rig_new_event();
    CUgraph graph = NULL;
    MUST(cuEventRecord(event, side));
    rig_begin();
    GIVES(STREAM_CAPTURE_ISOLATION, "[C7]", cuStreamWaitEvent(rig.stream, event, 0));
    GIVES(STREAM_CAPTURE_INVALIDATED, "[C8]", cuMemsetD8Async(rig.word[0], 0, 1, rig.stream));
    end_failed_capture(rig.stream);

    rig_begin();
    MUST(cuEventRecord(event, rig.stream));
    ENDS_IN("STREAM_CAPTURE_MERGE", MUST(cuStreamBeginCapture(side, CU_STREAM_CAPTURE_MODE_RELAXED)),
            MUST(cuStreamWaitEvent(side, event, 0)));
    MUST(cuStreamWaitEvent(side, event, 0));
    ENDS_IN("STREAM_CAPTURE_UNMATCHED", MUST(cuStreamEndCapture(side, &graph)));
    ENDS_IN("STREAM_CAPTURE_UNSUPPORTED", MUST(cuCtxSynchronize()));
    ENDS_IN("still capturing", MUST(cuStreamDestroy(side)));
    ENDS_IN("open capture", MUST(cuDevicePrimaryCtxRelease(0)));
    GIVES(CAPTURED_EVENT, "[C3]", cuEventSynchronize(event));
    end_failed_capture(rig.stream);
    MUST(cuEventDestroy(event));
    MUST(cuStreamDestroy(side));
}

MODEL_TEST(takes_back_what_a_capture_lends) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = NULL;
    const CUgraphNode *tails = NULL;
    size_t count = 0;
    chain other = chain_new();
    CUgraphExec exec = rig_instantiate(other.graph);
    rig_begin();
    increment(rig.stream, 0);
    MUST(cuStreamGetCaptureInfo(rig.stream, &status, NULL, &graph, &tails, NULL, &count));
    ENDS_IN("[C11]", MUST(cuStreamUpdateCaptureDependencies(rig.stream, (CUgraphNode *)tails, NULL, count, 0)));
    ENDS_IN("being captured", MUST(cuGraphDestroy(graph)));
    GIVES(STREAM_CAPTURE_UNSUPPORTED, "cannot be captured", cuGraphLaunch(exec, rig.stream));
    end_failed_capture(rig.stream);
    ENDS_IN("[C9]", MUST(cuGraphDestroy(graph)));
    MUST(cuGraphExecDestroy(exec));
    MUST(cuGraphDestroy(other.graph));
}

static void fill_body(chain body) {
    chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
}

MODEL_TEST(checks_conditional_handles) {
    chain top = chain_new(), other = chain_new();
    CUgraphConditionalHandle handle = chain_handle(&top);
    CUgraphNode node = NULL;
    CUgraphNodeParams params = rig_conditional_params(handle, CU_GRAPH_COND_TYPE_WHILE);
    GIVES(INVALID_VALUE, "[N4]", cuGraphAddNode(&node, other.graph, NULL, NULL, 0, &params));
    params.reserved1[28] = 1;
    GIVES(INVALID_VALUE, "[N11]", cuGraphAddNode(&node, top.graph, NULL, NULL, 0, &params));
    params.reserved1[28] = 0;
    rig_write(0, 1);
    ENDS_IN("[N4]", rig_launch(rig.stream, rig.set_condition, ARGS(&handle, WORD(0))), rig_read(0));
    ENDS_IN("[N5]", fill_body(chain_conditional(&top, handle, CU_GRAPH_COND_TYPE_IF)), run_once(top.graph));
    chain_kernel(&top, rig.set_condition, ARGS(&handle, WORD(0)));
    ENDS_IN("[N12]", chain_conditional(&top, handle, CU_GRAPH_COND_TYPE_IF), run_once(top.graph));
    ENDS_IN("same conditional handle", top.tail = NULL,
            fill_body(chain_conditional(&top, handle, CU_GRAPH_COND_TYPE_IF)), run_once(top.graph));
    fill_body(chain_conditional(&top, handle, CU_GRAPH_COND_TYPE_WHILE));
    ENDS_IN("[N5]", run_once(top.graph)); /* the body never sets it again */
    GIVES(INVALID_VALUE, "already has a node", cuGraphAddNode(&node, top.graph, NULL, NULL, 0, &params));
    MUST(cuGraphDestroy(top.graph));
    MUST(cuGraphDestroy(other.graph));
}

MODEL_TEST(updates_only_the_same_shape) {
    CUgraphExecUpdateResultInfo info;
    chain top = chain_new(), body = chain_if(&top, 0);
    CUgraphNode first = chain_kernel(&body, rig.add, ARGS(WORD(1), INT(1)));
    CUgraphExec exec = rig_instantiate(top.graph), second = NULL;
    CUgraphNode last = chain_kernel(&body, rig.add, ARGS(WORD(1), INT(10)));
    GIVES(GRAPH_EXEC_UPDATE_FAILURE, "[U3]", cuGraphExecUpdate(exec, top.graph, &info));
    cr_assert_eq(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
    rig_write(0, 1);
    MUST(cuGraphLaunch(exec, rig.stream));
    cr_assert_eq(rig_read(1), 1, "an executable is a snapshot");
    MUST(cuGraphExecDestroy(exec));
    GIVES(INVALID_VALUE, "exists already", cuGraphAddDependencies(body.graph, &first, &last, NULL, 1));
    MUST(cuGraphAddDependencies(body.graph, &last, &first, NULL, 1));
    GIVES(INVALID_VALUE, "cycle", cuGraphInstantiateWithFlags(&second, top.graph, 0));
    MUST(cuGraphDestroy(top.graph));
}

MODEL_TEST(finds_races_in_bodies_and_after_updates) {
    CUgraphExecUpdateResultInfo info;
    chain top = chain_new(), beside = top, body = chain_if(&top, 0);
    fill_body(body);
    CUgraphNode apart = chain_kernel(&beside, rig.add, ARGS(WORD(2), INT(1)));
    ENDS_IN("a race", fill_body(body), rig_instantiate(top.graph));
    CUgraphExec exec = rig_instantiate(top.graph);
    void **args = ARGS(WORD(1), INT(1));
    CUDA_KERNEL_NODE_PARAMS params = rig_kernel_params(rig.add, args);
    MUST(cuGraphKernelNodeSetParams(apart, &params));
    ENDS_IN("a race", MUST(cuGraphExecUpdate(exec, top.graph, &info)));
    MUST(cuGraphExecDestroy(exec));
    MUST(cuGraphDestroy(top.graph));
}

/* Builds a random graph of fills that lacks few of the edges it needs. Returns whether two that overlap have no path.
 */
static bool add_random_fills(CUgraph graph, CUdeviceptr bytes, unsigned *seed) {
    enum {
        COUNT = 12
    };
    CUgraphNode nodes[COUNT], before[COUNT];
    unsigned ancestors[COUNT] = {0}, touched[COUNT];
    int odds = 2 + rand_r(seed) % 12;
    bool races = false;
    for (int i = 0; i < COUNT; i++) {
        unsigned start = (unsigned)rand_r(seed) % 12, size = 1 + (unsigned)rand_r(seed) % 3;
        touched[i] = ((1U << size) - 1) << start;
        size_t count = 0;
        for (int j = i - 1; j >= 0; j--) {
            bool is_needed = touched[i] & touched[j] && !(ancestors[i] >> j & 1);
            if (is_needed ? rand_r(seed) % 16 == 0 : rand_r(seed) % odds != 0) continue;
            before[count++] = nodes[j];
            ancestors[i] |= ancestors[j] | 1U << j;
        }
        for (int j = 0; j < i; j++) races |= touched[i] & touched[j] && !(ancestors[i] >> j & 1);
        CUDA_MEMSET_NODE_PARAMS fill = {.dst = bytes + start, .elementSize = 1, .width = size, .height = 1};
        MUST(cuGraphAddMemsetNode(&nodes[i], graph, before, count, &fill, rig.context));
    }
    return races;
}

MODEL_TEST(finds_the_races_that_a_full_search_finds) {
    CUdeviceptr bytes = allocate(16);
    int race_count = 0;
    for (unsigned round = 0, seed = 1; round < 300; round++) {
        CUgraph graph = chain_new().graph;
        bool races = add_random_fills(graph, bytes, &seed);
        ENDS_IN(races ? "a race" : "no breach", rig_instantiate(graph));
        race_count += races;
        MUST(cuGraphDestroy(graph));
    }
    cr_assert(race_count > 50 && race_count < 250, "%d of the graphs race", race_count);
    MUST(cuMemFree(bytes));
}

MODEL_TEST(takes_long_parallel_chains) {
    chain sides[2] = {chain_new()};
    sides[1] = sides[0];
    for (int i = 0; i < 100000; i++) chain_kernel(&sides[i % 2], rig.add, ARGS(WORD(i % 2), INT(1)));
    run_once(sides[0].graph);
    cr_assert(rig_read(0) == 50000 && rig_read(1) == 50000);
    MUST(cuGraphDestroy(sides[0].graph));
}

MODEL_TEST(runs_each_thread_once_in_either_order) {
    enum {
        THREADS = 3 * 2 * 2 * 5 * 3 * 2
    };
    CUdeviceptr sheet = allocate(sizeof(int[THREADS + 1]));
    for (int disorder = 0; disorder < 2; disorder++) {
        int signed_in[THREADS + 1], times[THREADS] = {0}, in_place = 0;
        if (disorder) setenv("WRP_MODEL_DISORDER", "1", 1);
        MUST(cuMemsetD8Async(sheet, 0, sizeof(int), rig.stream));
        MUST(cuLaunchKernel(rig.sign_in, 3, 2, 2, 5, 3, 2, 24, rig.stream, ARGS(&sheet), NULL));
        download(signed_in, sheet, sizeof signed_in);
        for (int i = 0; i < THREADS; i++) {
            cr_assert_eq(++times[signed_in[i + 1]], 1);
            in_place += signed_in[i + 1] == i;
        }
        cr_assert(disorder ? in_place < THREADS / 10 : in_place == THREADS);
    }
    cr_assert(counted().grid[0] == 3 && counted().block[1] == 3 && counted().shared_size == 24);
    MUST(cuMemFree(sheet));
}

#define LAUNCH_SHAPED(kernel, grid, block, shared) \
    cuLaunchKernel(kernel, grid, 1, 1, block, 1, 1, shared, rig.stream, ARGS(WORD(0)), NULL)

MODEL_TEST(checks_launches_against_ptx_with_no_twin) {
    static const char text[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                               ".visible .entry wide(.param .u64 .ptr .align 1 p) .maxntid 64, 1, 1\n"
                               ".reqnctapercluster 16, 1, 1 { .shared .align 4 .b8 tile[1024]; ret; }\n";
    CUmodule module = NULL;
    CUfunction wide = NULL;
    MUST(cuModuleLoadDataEx(&module, text, 0, NULL, NULL));
    GIVES(NOT_FOUND, "no kernel", cuModuleGetFunction(&wide, module, "narrow"));
    MUST(cuModuleGetFunction(&wide, module, "wide"));
    GIVES(INVALID_CLUSTER_SIZE, "too large", LAUNCH_SHAPED(wide, 16, 64, 0));
    MUST(cuFuncSetAttribute(wide, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    GIVES(INVALID_CLUSTER_SIZE, "multiple", LAUNCH_SHAPED(wide, 17, 64, 0));
    GIVES(INVALID_VALUE, "block is too large", LAUNCH_SHAPED(wide, 16, 65, 0));
    GIVES(INVALID_VALUE, "grid is too large", LAUNCH_SHAPED(wide, 1U << 31, 64, 0));
    GIVES(INVALID_VALUE, "[A10]", LAUNCH_SHAPED(wide, 16, 64, 47 * 1024 + 1));
    GIVES(INVALID_VALUE, "[A10]",
          cuFuncSetAttribute(wide, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 232448 - 1023));
    ENDS_IN("has no twin", MUST(LAUNCH_SHAPED(wide, 16, 64, 47 * 1024)), rig_read(0));
    MUST(cuModuleUnload(module));
    ENDS_IN("was destroyed", MUST(cuFuncLoad(wide)));
}

MODEL_TEST(refuses_images_that_do_not_suit) {
    CUmodule module = NULL;
    char *cubin = rig_read_image("kernels.cubin"), *text = rig_read_image("kernels.ptx");
    GIVES(INVALID_IMAGE, "[A12]", cuModuleLoadDataEx(&module, "plain words", 0, NULL, NULL));
    ENDS_IN("[A11]", MUST(cuModuleLoadDataEx(&module, pool_format(&memory, "%s\xcd", text), 0, NULL, NULL)));
    setenv("WRP_MODEL_ARCH", "80", 1);
    GIVES(NO_BINARY_FOR_GPU, "[A12]", cuModuleLoadDataEx(&module, cubin, 0, NULL, NULL));
    setenv("WRP_MODEL_DRIVER_VERSION", "12080", 1);
    GIVES(UNSUPPORTED_PTX_VERSION, "[A12]", cuModuleLoadDataEx(&module, text, 0, NULL, NULL));
    free(cubin);
    free(text);
}

/* Returns the PTX, which gives the second parameter this type. */
static const char *make_twin(const char *type) {
    const char *text =
        pool_format(&memory, ".version 8.0\n.target sm_75\n.entry put(.param .u64 a, .param .%s b) {}", type);
    put_file(in_scratch("k.ptx"), (wrp_bytes){text, strlen(text)});
    EXITS(0, "", "$WRP_MODEL/make-twin $T/k.cu $T/k.ptx");
    return text;
}

MODEL_TEST(pairs_ptx_with_a_twin_of_preprocessed_text) {
    static const char source[] = "__attribute__((constant)) int base = 100;\n"
                                 "static __attribute__((device)) inline __attribute__((always_inline)) int get() {\n"
                                 "    return base + twin_shared_size; }\n"
                                 "extern \"C\" __attribute__((global)) void put(int *a, int b) { *a = get() + b; }\n";
    put_file(in_scratch("k.cu"), (wrp_bytes){source, strlen(source)});
    setenv("WRP_MODEL_TWINS", pool_format(&memory, "%s/absent:%s", scratch, scratch), 1);
    CUmodule module = NULL;
    const char *mismatched = make_twin("u64");
    ENDS_IN("parameter 1 of put differs", MUST(cuModuleLoadDataEx(&module, mismatched, 0, NULL, NULL)));
    MUST(cuModuleLoadDataEx(&module, make_twin("u32"), 0, NULL, NULL));
    CUfunction put = NULL;
    MUST(cuModuleGetFunction(&put, module, "put"));
    MUST(cuLaunchKernel(put, 1, 1, 1, 1, 1, 1, 20, rig.stream, ARGS(WORD(0), INT(3)), NULL));
    cr_assert_eq(rig_read(0), 123);
    MUST(cuModuleUnload(module));
}

MODEL_TEST(holds_cub_to_its_contract) {
    enum {
        COUNT = 64
    };
    wrp_cub_function *cub = (wrp_cub_function *)dlsym(cu.library, WRP_CUDA_SYMBOL(WRP_CUB_ENTRY));
    CUdeviceptr arena = allocate(4096), spare = arena + 1024;
    wrp_cub_call call = {WRP_CUB_SCAN, WRP_F32, COUNT, .in = {arena}, .out = {arena + 256}};
    size_t size = 0;
    cr_assert_null(cub(&call, 0, &size, rig.stream));
    cr_assert_not_null(cub(&call, spare, &(size_t){size - 1}, rig.stream));
    ENDS_IN("not aligned", call.in[0] += 4, cub(&call, spare, &size, rig.stream));
    ENDS_IN("overlaps", call.count++, cub(&call, spare, &size, rig.stream));
    ENDS_IN("within an allocation", cub(&call, arena + 3840, &size, rig.stream));
    ENDS_IN("rules out", call.count = 0, cub(&call, spare, &size, rig.stream));
    /* Added one at a time, each 1 is lost in rounding. */
    float in[COUNT] = {0x1p24F}, out[COUNT];
    for (int i = 1; i < COUNT; i++) in[i] = 1;
    MUST(cuMemcpyHtoDAsync(arena, in, sizeof in, rig.stream));
    for (int disorder = 0; disorder < 2; disorder++) {
        if (disorder) setenv("WRP_MODEL_DISORDER", "1", 1);
        cr_assert_null(cub(&call, spare, &size, rig.stream));
        download(out, call.out[0], sizeof out);
        cr_assert_eq(out[COUNT - 1] > 0x1p24F, disorder);
    }
    MUST(cuMemFree(arena));
}

MODEL_TEST(fails_calls_on_purpose) {
    CUdeviceptr doomed = allocate(1), address = 0;
    CUgraph graph = NULL;
    EXPORTED(wrp_model_fail_call)(2, false);
    increment(rig.stream, 0);
    cr_assert_not(EXPORTED(wrp_model_has_failed)());
    GIVES(OUT_OF_MEMORY, "on purpose", cuMemAlloc(&address, 1));
    cr_assert(EXPORTED(wrp_model_has_failed)());
    rig_begin();

    EXPORTED(wrp_model_fail_call)(1, true);
    GIVES(UNKNOWN, "on purpose", cuStreamEndCapture(rig.stream, &graph));
    GIVES(UNKNOWN, "on purpose", cuStreamSynchronize(rig.stream));
    GIVES(UNKNOWN, "on purpose", cuMemFree(doomed));
    MUST(cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_GLOBAL}));
    wrp_model_counters now = counted();
    cr_assert(!graph && now.open_captures == 0 && now.queued_items == 0 && now.live_allocations == RIG_WORDS);
    EXPORTED(wrp_model_fail_call)(0, false);
}
