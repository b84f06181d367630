/* What the parts of the driver model share. design/cuda-model.md lists the rules whose ids the messages carry.
 *
 * All state is global, and guarded by the one lock that ENTER takes. */
#ifndef WRP_MODEL_MODEL_H
#define WRP_MODEL_MODEL_H

/* Exports each function of cuda.h that the model defines. */
#define __CUDA_API_PUSH_VISIBILITY_DEFAULT // NOLINT(bugprone-reserved-identifier): cuda.h's own switch
#include <cuda.h>

#include "conformance/cuda-model/controls.h"
#include "conformance/cuda-model/twin.h"

#include <stdlib.h>
#include <string.h>

/* ---- support.c ---- */

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): these take types, and lists of pointers
#define LIST(type)          \
    struct {                \
        type *at;           \
        size_t count, room; \
    }
#define PUSH(list, ...)                                                                  \
    do {                                                                                 \
        (list).at = with_room((list).at, (list).count, &(list).room, sizeof *(list).at); \
        (list).at[(list).count++] = (__VA_ARGS__);                                       \
    } while (0)
#define CLEAR(list) (free((list).at), (list).at = NULL, (list).count = (list).room = 0)
#define EACH(item, list) for (__typeof__(*(list).at) *item = (list).at; item && item < (list).at + (list).count; item++)
#define NEW(type, count) ((type *)zeroed(count, sizeof(type)))
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

/* Neither fails: the model stops if the host runs out of memory. */
__attribute__((returns_nonnull)) void *zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *with_room(void *items, size_t count, size_t *room, size_t item_size);
/* The number in an environment variable. */
int setting(const char *name, int otherwise);
bool wants_disorder(void);
void seed_random(void);
uint64_t next_random(void);

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): so cuda.h has it
}
static inline uint64_t round_up(uint64_t size, uint64_t unit) {
    return (size + unit - 1) / unit * unit;
}

/* ---- calls.c: what every call goes through ---- */

typedef enum call_traits {
    NO_INIT = 1,    /* works before cuInit */
    NO_CONTEXT = 2, /* works with no current context */
    NEVER_FAILED = 4,
    ALLOCATES = 8,
    FINISHES = 16, /* does its work even when failed on purpose, and so ends in `return injected_failure()` */
    UNSAFE = 32    /* not allowed during a capture */
} call_traits;

CUresult enter(const char *call, unsigned traits);
void leave(const CUresult *entered);
CUresult injected_failure(void);
/* A breach that a real driver answers with `code`. It invalidates the capture of the stream that the call acts on. */
__attribute__((format(printf, 2, 3))) void log_refusal(CUresult code, const char *format, ...);
/* A breach that a real driver lets through, or crashes on. */
__attribute__((format(printf, 1, 2))) _Noreturn void violate(const char *format, ...);

extern wrp_model_counters counters;
extern void (*kernel_watcher)(const wrp_model_launch *launch);

#define ENTER(traits)                                                           \
    __attribute__((cleanup(leave))) CUresult entered = enter(__func__, traits); \
    if (entered) return entered
#define REFUSE(code, ...) (log_refusal(CUDA_ERROR_##code, __VA_ARGS__), CUDA_ERROR_##code)
#define REQUIRE(holds, code, ...)                       \
    do {                                                \
        if (!(holds)) return REFUSE(code, __VA_ARGS__); \
    } while (0)
#define TRY(call)                \
    do {                         \
        CUresult tried = (call); \
        if (tried) return tried; \
    } while (0)

/* ---- handles.c: a handle is a number that is never used twice ---- */

typedef enum handle_kind {
    HANDLE_module,
    HANDLE_function,
    HANDLE_stream,
    HANDLE_event,
    HANDLE_graph,
    HANDLE_node,
    HANDLE_exec,
    HANDLE_condition
} handle_kind;

void *open_handle(handle_kind kind, void *object);
void close_handle(const void *handle);
/* NULL unless the handle is live and of this kind. */
void *peek_handle(handle_kind kind, const void *handle);
/* NULL for a null handle. Any other that is not live is a violation. */
void *resolve_handle(handle_kind kind, const void *handle);
void reset_handles(void);

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FIND(kind, name, handle)                                                  \
    struct kind *name = resolve_handle(HANDLE_##kind, handle);                    \
    if (!name)                                                                    \
    return HANDLE_##kind >= HANDLE_graph ? REFUSE(INVALID_VALUE, "a null " #kind) \
                                         : REFUSE(INVALID_HANDLE, "a null " #kind)
// NOLINTEND(bugprone-macro-parentheses)

/* ---- device.c ---- */

enum {
    MAX_BLOCK_THREADS = 1024,
    DEFAULT_SHARED_SIZE = 48 << 10,
    OPT_IN_SHARED_SIZE = 232448
};

int device_arch(void);
int driver_version(void);
CUcontext primary_context(void);
CUresult check_device_state(unsigned traits);

/* ---- memory.c ---- */

typedef enum resource_kind {
    DEVICE_MEMORY,
    PINNED_MEMORY,
    MODULE_CODE,
    CONDITION_VALUE
} resource_kind;

/* Something that work needs. The record outlives the thing, until the context is reset. */
typedef struct resource {
    resource_kind kind;
    uint64_t address, size;
    bool released;
    size_t queued_uses;
    uint64_t stamp; /* with `slot`, scratch for one pass over footprints */
    size_t slot;
} resource;

resource *new_resource(resource_kind kind, uint64_t address, uint64_t size);
void release_resource(resource *used);
/* The allocation, live or not, that holds this address or ends at it. */
resource *allocation_at(uint64_t address);
void set_device_memory_open(bool open);
void check_guards(const resource *used);
void reset_memory(void);

/* ---- work.c: what a stream or a node does. It never changes once made, and so is shared. ---- */

typedef struct use {
    resource *of;
    uint64_t start, end; /* offsets */
    bool writes;
    bool is_guess; /* a kernel was given an address in it */
} use;

typedef struct condition {
    resource *value_resource;
    CUgraph owner;
    bool has_node, has_default, is_set;
    unsigned default_value, value;
    uint64_t launch; /* the last launch of a graph that holds its node */
} condition;

typedef struct work {
    size_t references;
    CUgraphNodeType type;
    const char *name;
    void (*run)(const struct work *);
    void *details; /* for `run`; owned */
    LIST(use) footprint;
    bool illegal_in_body;
    struct plan *plan;    /* of a whole graph, a child or a conditional; owned */
    condition *condition; /* of a conditional */
} work;

work *new_work(CUgraphNodeType type, const char *name, void (*run)(const work *), const void *details, size_t size);
work *retain_work(work *shared);
void release_work(work *shared);
/* False unless the range lies in one live allocation. */
bool add_range(work *user, uint64_t address, uint64_t size, bool writes);
void add_whole(work *user, resource *used);
uint64_t next_stamp(void);

/* ---- transfers.c ---- */

CUresult make_fill(CUdeviceptr to, uint32_t value, size_t element_size, size_t count, work **out);

/* ---- ptx.c, module.c, kernel.c ---- */

typedef struct parameter {
    size_t offset, size;
} parameter;

struct function {
    char *name;
    CUfunction handle;
    resource *code;
    twin_thunk *twin; /* may be NULL */
    LIST(parameter) params;
    size_t params_size;
    unsigned max_threads, required_block[3], cluster[3]; /* 0 where the PTX requires none */
    unsigned static_shared_size, dynamic_shared_limit;
    bool allows_large_cluster;
};

typedef struct ptx {
    int version, arch; /* 90 for 9.0, and for sm_90 */
    bool is_arch_specific;
    LIST(struct function) functions;
} ptx;

/* False if the text is not PTX. Either way `out` is to be cleared. */
bool parse_ptx(const char *text, ptx *out);
void clear_ptx(ptx *parsed);
CUresult make_kernel(const CUDA_KERNEL_NODE_PARAMS *params, work **out);

/* ---- graph.c ---- */

typedef LIST(struct node *) node_list;

typedef struct node {
    CUgraphNode handle;
    struct graph *graph;
    size_t index;
    work *work;
    node_list dependencies;
    struct graph *body; /* of a conditional */
    bool loops;
    bool needs_join; /* a capturing stream has put nothing after it yet */
    uint64_t stamp;
} node;

typedef struct graph {
    CUgraph handle;
    struct graph *parent; /* of a body */
    node_list nodes;
    LIST(condition *) conditions;
    struct capture *capture;
    CUgraphExec exec; /* the latest */
} graph;

graph *new_graph(graph *parent);
void destroy_graph(graph *doomed);
/* Takes the work and the list. */
node *add_node(graph *to, node_list dependencies, work *action);
/* Leaves `out` empty if it fails. */
CUresult find_nodes(const graph *in, const CUgraphNode *handles, size_t count, node_list *out);
void forbid_edge_data(const CUgraphEdgeData *edge_data, size_t count);
void reset_conditions(void);

/* ---- plan.c, races.c: a snapshot of a graph ---- */

typedef LIST(size_t) index_list;

typedef struct step {
    work *work;
    CUgraphNode source;
    index_list before, after;
    size_t waiting; /* while sorting */
} step;

typedef struct plan {
    LIST(step) steps;
    size_t *order;                /* topological */
    uint64_t shuffled_in;         /* a launch */
    LIST(condition *) conditions; /* of the nodes at every depth */
} plan;

/* The result runs the graph as it is now. */
CUresult snapshot(const graph *source, work **out);
/* A copy in which one step of the top level does something else. Takes `replacement`. */
work *with_step_replaced(const work *whole, size_t index, work *replacement);
void destroy_plan(plan *doomed);
void run_launch(const work *launched);
void set_conditional(unsigned long long handle, unsigned value);
void check_races(const work *whole);

/* ---- stream.c, capture.c ---- */

/* The point in a stream after its first `position` items. */
typedef struct mark {
    struct stream *stream;
    uint64_t position;
} mark;

typedef struct stream {
    bool blocks; /* it and the legacy stream wait for each other */
    struct item *first, *last;
    uint64_t queued, done;
    struct capture *capture;
    node_list tails;
    CUgraphNode *lent_tails; /* by cuStreamGetCaptureInfo */
    size_t lent_count;
} stream;

typedef struct event {
    mark recorded;
    uint64_t capture_id; /* 0 unless it was last recorded in a capture */
    node_list tails;
} event;

typedef struct capture {
    uint64_t id;
    graph *graph;
    CUstreamCaptureMode mode;
    uint64_t thread;
    LIST(stream *) streams; /* the first is the origin */
    bool is_invalid;
} capture;

/* The stream that the call under way acts on. */
extern stream *acting_stream;
/* $WRP_MODEL_DISORDER, as it was when the work now running was waited for. */
extern bool runs_in_disorder;

CUresult find_stream(CUstream handle, stream **out);
/* As find_stream, for a call that adds to the stream. */
CUresult find_usable_stream(CUstream handle, stream **out);
bool is_legacy(const stream *which);
/* Queues or captures the work, and takes it. */
void submit(stream *to, work *action);
void wait_for(stream *waiter, mark point);
void reset_streams(void);

void capture_work(stream *on, work *action);
void capture_record(stream *on, event *recorded);
CUresult capture_wait(stream *waiter, const event *awaited);
CUresult refuse_captured_event(const event *captured);
void take_back_tails(stream *lender);
CUresult check_unsafe_call(void);
/* Each returns whether there was such a capture. */
bool invalidate_all_captures(void);
bool invalidate_blocking_captures(void);

#endif
