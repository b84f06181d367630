/* All that a program of calls holds. Handles live in slots, so that a call can name only live ones, or NULL. */
#ifndef FUZZ_TARGETS_API_WORLD_H
#define FUZZ_TARGETS_API_WORLD_H

#include "fuzz/support/counted_heap.h"
#include "fuzz/support/input.h"
#include "fuzz/support/messages.h"
#include "fuzz/targets/api/capture_model.h"
#include "oracle/support/pool.h"

#include <stdlib.h>

enum {
    DEVICES = 2,
    BUFFERS = 8,
    OBJECTS = 4,
    EVENTS = 4,
    GRAPHS = 3,
    FILES = 2,
    HOST_BYTES = 512,
    MOST_LOOP_TURNS = 3
};

/* A program is calls, each a byte that names it, its choices, and this byte. So a change to one call's choices leaves
 * the other calls as they were. A body is some of the calls that follow the one that runs it. */
enum {
    END_OF_CHOICES = 0xff
};

typedef struct device_slot {
    wrp_device *device;
    uint64_t serial;              /* graphs outlive their device's time in a slot */
    wrp_stream *streams[STREAMS]; /* the one in use is never NULL */
    wrp_module *module;
    capture_model capture;
} device_slot;

typedef enum object_kind {
    MESH,
    BVH,
    HASH_GRID,
    OBJECT_KINDS
} object_kind;

typedef struct object_slot {
    wrp_object *object;
    object_kind kind; /* OBJECT_KINDS if it is not known */
} object_slot;

typedef struct graph_slot {
    wrp_graph *graph;
    uint64_t device_serial;
} graph_slot;

typedef struct event_slot {
    wrp_event *event;
    uint64_t device_serial;
    event_model model;
} event_slot;

typedef struct world {
    input rest; /* of the program, or of the body that is running */
    input in;   /* the choices of the call in hand */
    counted_heap heap;
    wrp_allocator allocator;
    unsigned calls_left, depth;

    device_slot devices[DEVICES], *on; /* calls go to `on`, which is open */
    uint64_t devices_opened;
    wrp_buffer *buffers[BUFFERS];
    object_slot objects[OBJECTS];
    graph_slot graphs[GRAPHS];
    event_slot events[EVENTS];
    bool is_saved[FILES];
    uint8_t *host; /* for wrapping */
    unsigned spans_wrapped;

    /* Of the call in hand: */
    pool *lent;     /* what it gets by pointer, freed as it returns */
    wrp_error *err; /* sometimes NULL */
} world;

void open_world(world *w, input in);
/* Until the input or the budget runs out. */
void make_calls(world *w);
/* The calls of a body, which are taken from what follows the call in hand. */
input take_body(world *w);
void close_world(world *w);

static inline wrp_stream *stream_of(const world *w) {
    return w->on->streams[w->on->capture.stream];
}

/* X(name), made by call_NAME. A byte of input chooses one. A new one goes at the end, so that finds keep their meaning.
 */
// clang-format off
#define ALL_CALLS(X) \
    X(alloc) X(wrap) X(release_buffer) X(copy) X(fill_byte) X(fill) X(write) X(read) \
    X(scan) X(reduce) X(radix_sort) X(segmented_sort) X(runlength_encode) X(bsr_from_triplets) X(bsr_transpose) \
    X(load_module) X(poke) X(query) X(ignore) \
    X(mesh) X(bvh) X(hash_grid) X(release_object) X(store_handles) X(update_bvh) X(update_hash_grid) \
    X(begin) X(end) X(abort) X(pause) X(resume) X(bind) X(capture) X(if) X(while) X(do_while) X(synchronize) \
    X(launch_graph) X(set_and_get) X(rebind) X(region) X(native) X(graph_object) X(release_graph) X(save) X(load) \
    X(switch_device) X(reopen_device) X(try_device) X(without_handles) X(bsr_compress) X(array_fill) X(trace) \
    X(use_stream) X(release_stream) X(release_event) X(record) X(wait) X(array_copy) X(store_pointers) X(refit_mesh) \
    X(graph_view) X(races)
// clang-format on
#define DECLARE_CALL(name) void call_##name(world *w);
ALL_CALLS(DECLARE_CALL)
#undef DECLARE_CALL

/* Makes it `on`, unless it is empty and no device can be opened. */
void use_device(world *w, device_slot *slot);
void close_device(device_slot *slot);
void put_buffer(world *w, wrp_buffer *buffer);
void put_graph(world *w, wrp_graph *graph);

/* ---- Choices. 0 is the plainest, and most are valid. Make no two in an order that C leaves open ---- */

static inline unsigned choose(world *w, unsigned count) {
    return take_byte(&w->in) % count;
}

static inline bool rarely(world *w) {
    return take_byte(&w->in) >= 240;
}

/* Small, or on an edge of some integer type. */
int64_t any_number(world *w);
/* `usual`, or rarely any number. */
uint64_t mostly(world *w, uint64_t usual);
/* One of the types, or rarely any number. */
wrp_type type_among(world *w, const wrp_type *types, size_t count);
#define TYPE_AMONG(w, ...) type_among(w, (wrp_type[]){__VA_ARGS__}, COUNT_OF(((wrp_type[]){__VA_ARGS__})))
const char *some_name(world *w);
/* Lent. Mostly small i32, which suit any operation that reads indices. */
void *some_bytes(world *w, size_t size);
/* A lent copy of a struct that starts with its size. Rarely it is NULL, or of another size. */
const void *lend_sized(world *w, const void *desc);
/* Its loops are short. */
wrp_limits some_limits(world *w);

static inline graph_slot *some_graph(world *w) {
    return &w->graphs[choose(w, GRAPHS)];
}

static inline wrp_buffer **some_buffer(world *w) {
    return &w->buffers[choose(w, BUFFERS)];
}

/* Mostly `count` contiguous elements, but it may be any view at all of live buffers. */
wrp_view some_view(world *w, wrp_type type, uint32_t lanes, uint64_t count);
/* The same, or half of the time the null view. */
wrp_view optional_view(world *w, wrp_type type, uint64_t count);
/* Up to three, whose strides may be 0 or negative. */
wrp_view with_more_axes(world *w, wrp_view view);
/* Mostly one of that kind, if there is any. */
object_slot *some_object(world *w, object_kind kind);

/* ---- Promises. Each returns whether the call succeeded ---- */

/* Of any call. */
bool check_status(const world *w, wrp_status status);
/* Of one that makes a handle, which started as UNSET. */
bool check_made(const world *w, wrp_status status, const void *handle);
#define UNSET(type) ((type *)(void *)&unset_handle)
extern char unset_handle;

/* Of the contents of every buffer in a slot. */
uint64_t memory_digest(const world *w);
/* Of an operation without bodies. One that is recorded or fails leaves memory as it was. */
bool check_operation(world *w, uint64_t digest_before, wrp_status status);
#define OPERATION(w, call)                         \
    __extension__({                                \
        uint64_t digest_before = memory_digest(w); \
        check_operation(w, digest_before, call);   \
    })
/* The same, of one that takes a description. */
#define ISSUE(w, name, desc) OPERATION(w, wrp_##name(stream_of(w), lend_sized(w, &(desc)), (w)->err))

#endif
