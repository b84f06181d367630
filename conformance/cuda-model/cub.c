/* Stands in for libwrp-cub: the same results from the host, and no promise that CUB does not make. */
#include "conformance/cuda-model/model.h"

#include "engine/cuda/cub.h"

enum {
    ARRAY_ALIGNMENT = 256,
    SCRIBBLE = 0xa7,
    TILE = 32,
    LARGE_SORT = 4096
};

typedef struct job {
    wrp_cub_call call;
    CUdeviceptr scratch;
    size_t scratch_size;
} job;

static size_t element_size(const wrp_cub_call *call) {
    return call->type == WRP_U64 || call->type == WRP_F64 ? 8 : 4;
}

/* In disorder a scan adds each tile apart from what came before it, and a sum adds in pairs. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define DEFINE_SCAN(name, type)                                                  \
    static void name(const type *in, type *out, uint64_t count, uint64_t tile) { \
        for (uint64_t start = 0; start < count; start += tile) {                 \
            type total = in[start];                                              \
            for (uint64_t i = start; i < count && i < start + tile; i++) {       \
                if (i > start) total += in[i];                                   \
                out[i] = start ? out[start - 1] + total : total;                 \
            }                                                                    \
        }                                                                        \
    }
#define DEFINE_SUM(name, type)                                                                                   \
    static type name(const type *in, uint64_t count) {                                                           \
        if (runs_in_disorder && count > 1) return name(in, count / 2) + name(in + count / 2, count - count / 2); \
        type total = in[0];                                                                                      \
        for (uint64_t i = 1; i < count; i++) total += in[i];                                                     \
        return total;                                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_SCAN(scan_u32, uint32_t)
DEFINE_SCAN(scan_u64, uint64_t)
DEFINE_SCAN(scan_f32, float)
DEFINE_SCAN(scan_f64, double)
DEFINE_SUM(sum_f32, float)
DEFINE_SUM(sum_f64, double)

static void scan(const wrp_cub_call *call) {
    void *in = as_pointer(call->in[0]), *out = as_pointer(call->out[0]);
    uint64_t tile = runs_in_disorder ? TILE : call->count;
    if (call->type == WRP_U32) scan_u32(in, out, call->count, tile);
    if (call->type == WRP_U64) scan_u64(in, out, call->count, tile);
    if (call->type == WRP_F32) scan_f32(in, out, call->count, tile);
    if (call->type == WRP_F64) scan_f64(in, out, call->count, tile);
}

static void sum(const wrp_cub_call *call) {
    void *in = as_pointer(call->in[0]), *out = as_pointer(call->out[0]);
    if (call->type == WRP_F32)
        *(float *)out = sum_f32(in, call->count);
    else
        *(double *)out = sum_f64(in, call->count);
}

typedef struct ranked {
    uint64_t key, position;
} ranked;

static int by_key_then_position(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static void sort(const wrp_cub_call *call) {
    size_t size = element_size(call);
    ranked *order = NEW(ranked, call->count);
    for (uint64_t i = 0; i < call->count; i++) {
        memcpy(&order[i].key, as_pointer(call->in[0] + i * size), size);
        order[i] = (ranked){order[i].key & UINT64_MAX >> (64 - call->bits), i};
    }
    qsort(order, call->count, sizeof *order, by_key_then_position);
    const uint32_t *values = as_pointer(call->in[1]);
    uint32_t *sorted_values = as_pointer(call->out[1]);
    for (uint64_t i = 0; i < call->count; i++) {
        memcpy(as_pointer(call->out[0] + i * size), as_pointer(call->in[0] + order[i].position * size), size);
        sorted_values[i] = values[order[i].position];
    }
    free(order);
}

static void find_runs(const wrp_cub_call *call) {
    const uint32_t *in = as_pointer(call->in[0]);
    uint32_t *values = memset(as_pointer(call->out[0]), SCRIBBLE, call->count * sizeof *in);
    uint32_t *lengths = memset(as_pointer(call->out[1]), SCRIBBLE, call->count * sizeof *in), run_count = 0;
    for (uint64_t i = 0; i < call->count; i++) {
        if (i == 0 || in[i] != in[i - 1]) {
            values[run_count] = in[i];
            lengths[run_count++] = 0;
        }
        lengths[run_count - 1]++;
    }
    *(uint32_t *)as_pointer(call->out[2]) = run_count;
}

static void run_job(const work *running) {
    const job *asked = running->details;
    memset(as_pointer(asked->scratch), SCRIBBLE, asked->scratch_size);
    switch (asked->call.kind) {
    case WRP_CUB_SCAN: scan(&asked->call); break;
    case WRP_CUB_SUM: sum(&asked->call); break;
    case WRP_CUB_SORT: sort(&asked->call); break;
    case WRP_CUB_RUNS: find_runs(&asked->call); break;
    }
}

static bool keeps_contract(const wrp_cub_call *call) {
    bool is_float = call->type == WRP_F32 || call->type == WRP_F64;
    bool is_unsigned = call->type == WRP_U32 || call->type == WRP_U64;
    if (!call->count || call->count > UINT64_MAX / 16) return false;
    switch (call->kind) {
    case WRP_CUB_SCAN: return is_float || is_unsigned;
    case WRP_CUB_SUM: return is_float;
    case WRP_CUB_SORT:
        return is_unsigned && call->count <= INT32_MAX && call->bits >= 1 &&
               (size_t)call->bits <= 8 * element_size(call);
    case WRP_CUB_RUNS: return call->type == WRP_U32 && call->count <= INT32_MAX;
    }
    return false;
}

/* As in CUB it grows with the count, and is no round number. */
static size_t scratch_needed(const wrp_cub_call *call) {
    bool is_large_sort = call->kind == WRP_CUB_SORT && call->count > LARGE_SORT;
    return 767 + (is_large_sort ? call->count * (element_size(call) + sizeof(uint32_t)) : call->count / 64);
}

static void add_array(work *user, const char *name, CUdeviceptr address, uint64_t size, bool writes) {
    if (address % ARRAY_ALIGNMENT) violate("CUB's %s is not aligned to %d", name, ARRAY_ALIGNMENT);
    if (!add_range(user, address, size, writes)) violate("CUB's %s does not lie within an allocation", name);
    const use *added = &user->footprint.at[user->footprint.count - 1];
    for (const use *other = user->footprint.at; other < added; other++)
        if (other->of == added->of && other->start < added->end && added->start < other->end)
            violate("CUB's %s overlaps another of its arrays", name);
}

static work *make_job(const job *asked) {
    const wrp_cub_call *call = &asked->call;
    work *made = new_work(CU_GRAPH_NODE_TYPE_KERNEL, "a CUB call", run_job, asked, sizeof *asked);
    uint64_t size = call->count * element_size(call), words_size = call->count * sizeof(uint32_t);
    add_array(made, "scratch", asked->scratch, asked->scratch_size, true);
    add_array(made, "in[0]", call->in[0], size, false);
    add_array(made, "out[0]", call->out[0], call->kind == WRP_CUB_SUM ? element_size(call) : size, true);
    if (call->kind == WRP_CUB_SORT) add_array(made, "in[1]", call->in[1], words_size, false);
    if (call->kind == WRP_CUB_SORT || call->kind == WRP_CUB_RUNS)
        add_array(made, "out[1]", call->out[1], words_size, true);
    if (call->kind == WRP_CUB_RUNS) add_array(made, "out[2]", call->out[2], sizeof(uint32_t), true);
    return made;
}

static CUresult cub_stand_in(const wrp_cub_call *call, CUdeviceptr scratch, size_t *scratch_size, CUstream handle) {
    ENTER(0);
    if (!keeps_contract(call)) violate("CUB is given a type, count or number of bits that cub.h rules out");
    if (!scratch) {
        *scratch_size = scratch_needed(call);
        return CUDA_SUCCESS;
    }
    REQUIRE(*scratch_size >= scratch_needed(call), INVALID_VALUE, "[B1] the scratch is smaller than CUB asked for");
    stream *on = NULL;
    TRY(find_usable_stream(handle, &on));
    if (call->kind == WRP_CUB_SORT && call->count > LARGE_SORT) {
        work *clearing = NULL;
        TRY(make_fill(scratch, 0, 1, ARRAY_ALIGNMENT, &clearing));
        submit(on, clearing);
    }
    submit(on, make_job(&(job){*call, scratch, *scratch_size}));
    return CUDA_SUCCESS;
}

WRP_MODEL_API wrp_cub_function WRP_CUB_ENTRY;

const char *WRP_CUB_ENTRY(const wrp_cub_call *call, CUdeviceptr scratch, size_t *scratch_size, CUstream on) {
    const char *problem = NULL;
    CUresult result = cub_stand_in(call, scratch, scratch_size, on);
    if (result) cuGetErrorString(result, &problem);
    return problem;
}
