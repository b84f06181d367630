/* Each CUB call: issued directly, then as a child graph at the top level and in a body. */
#include "conformance/cuda-model/probe/probe.h"
#include "engine/cuda/cub.h"

enum {
    LARGEST = 1100000,
    KEY_BITS = 10
};

/* A sum's floats are small whole numbers, so every order of adding gives the same bits. */
static union words {
    uint32_t integers[LARGEST];
    float floats[LARGEST];
} in[2], out[3];

static void fill_inputs(wrp_cub_kind kind, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t key = (i / 3 + 1) * 2654435761U >> (32 - KEY_BITS);
        if (kind == WRP_CUB_SUM)
            in[0].floats[i] = (float)(key % 4);
        else
            in[0].integers[i] = key;
        in[1].integers[i] = i;
    }
}

static bool is_scanned(uint32_t count) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        if (out[0].integers[i] != (total += in[0].integers[i])) return false;
    return true;
}

static bool is_summed(uint32_t count) {
    float total = 0;
    for (uint32_t i = 0; i < count; i++) total += in[0].floats[i];
    return out[0].floats[0] == total;
}

static bool is_sorted(uint32_t count) {
    const uint32_t *keys = out[0].integers, *origins = out[1].integers;
    for (uint32_t i = 0; i < count; i++) {
        if (origins[i] >= count || keys[i] != in[0].integers[origins[i]]) return false;
        if (i > 0 && (keys[i - 1] > keys[i] || (keys[i - 1] == keys[i] && origins[i - 1] >= origins[i]))) return false;
    }
    return true;
}

static bool is_encoded(uint32_t count) {
    uint32_t run = 0;
    for (uint32_t start = 0, end = 0; start < count; start = end, run++) {
        while (end < count && in[0].integers[end] == in[0].integers[start]) end++;
        if (out[0].integers[run] != in[0].integers[start] || out[1].integers[run] != end - start) return false;
    }
    return out[2].integers[0] == run;
}

/* It then spoils the outputs, so that the next run has to write them again. */
static bool take_result(const wrp_cub_call *call) {
    static bool (*const checks[])(uint32_t) = {[WRP_CUB_SCAN] = is_scanned,
                                               [WRP_CUB_SUM] = is_summed,
                                               [WRP_CUB_SORT] = is_sorted,
                                               [WRP_CUB_RUNS] = is_encoded};
    for (int i = 0; i < 3; i++) {
        MUST(cuMemcpyDtoHAsync(&out[i], call->out[i], call->count * sizeof(uint32_t), rig.stream));
        MUST(cuMemsetD8Async(call->out[i], 0xee, call->count * sizeof(uint32_t), rig.stream));
    }
    MUST(cuStreamSynchronize(rig.stream));
    return checks[call->kind]((uint32_t)call->count);
}

static const char *judge_graph(CUgraph graph, const wrp_cub_call *call) {
    CUgraphExec exec = rig_instantiate(graph);
    for (int launch = 0; launch < 2; launch++) {
        MUST(cuGraphLaunch(exec, rig.stream));
        if (!take_result(call)) return "wrong";
    }
    return "right";
}

static wrp_cub_call prepare_call(wrp_cub_kind kind, uint32_t count) {
    wrp_cub_call call = {
        .kind = kind, .type = kind == WRP_CUB_SUM ? WRP_F32 : WRP_U32, .count = count, .bits = KEY_BITS};
    fill_inputs(kind, count);
    for (int i = 0; i < 3; i++) MUST(cuMemAlloc(&call.out[i], count * sizeof(uint32_t)));
    for (int i = 0; i < 2; i++) {
        MUST(cuMemAlloc(&call.in[i], count * sizeof(uint32_t)));
        MUST(cuMemcpyHtoDAsync(call.in[i], &in[i], count * sizeof(uint32_t), rig.stream));
    }
    return call;
}

static void check_cub(const char *problem) {
    if (problem) rig.on_failure("CUB", problem);
}

static void try_size(wrp_cub_function *cub, wrp_cub_kind kind, uint32_t count) {
    wrp_cub_call call = prepare_call(kind, count);
    CUdeviceptr scratch = 0;
    size_t scratch_size = 0;
    check_cub(cub(&call, 0, &scratch_size, rig.stream));
    MUST(cuMemAlloc(&scratch, scratch_size + 1));
    check_cub(cub(&call, scratch, &scratch_size, rig.stream));
    const char *direct = take_result(&call) ? "right" : "wrong";
    rig_begin();
    check_cub(cub(&call, scratch, &scratch_size, rig.stream));
    CUgraph child = rig_end();
    chain plain = chain_new(), guarded = chain_new(), body = chain_if(&guarded, 0);
    chain_child(&plain, child);
    chain_child(&body, child);
    MUST(cuGraphDestroy(child));
    const char *at_top = judge_graph(plain.graph, &call);
    say("%u: direct %s, child %s, in a body %s", count, direct, at_top, judge_graph(guarded.graph, &call));
}

static void primitive(int kind) {
    void *library = dlopen(cub_library, RTLD_NOW | RTLD_LOCAL);
    wrp_cub_function *cub = library ? (wrp_cub_function *)dlsym(library, WRP_CUDA_SYMBOL(WRP_CUB_ENTRY)) : NULL;
    if (!cub) {
        say("not asked, as --cub names no usable library: %s", dlerror());
        return;
    }
    rig_write(0, 1);
    try_size(cub, (wrp_cub_kind)kind, 1);
    try_size(cub, (wrp_cub_kind)kind, 1000);
    try_size(cub, (wrp_cub_kind)kind, LARGEST);
}

const probe_case cub_cases[] = {
    {"CUB scan", RELIED_ON, primitive, .variant = WRP_CUB_SCAN},
    {"CUB sum", RELIED_ON, primitive, .variant = WRP_CUB_SUM},
    {"CUB sort", RELIED_ON, primitive, .variant = WRP_CUB_SORT},
    {"CUB runs", RELIED_ON, primitive, .variant = WRP_CUB_RUNS},
    {0},
};
