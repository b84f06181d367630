/* What the functions that build genes share. Whatever they choose, the workload must mean one thing in every mode:
 *
 * - Kernels do integer arithmetic, and no thread reads what another writes.
 * - A GPU has its own NaNs, so float arithmetic writes only to float blocks, which nothing else reads. It also adds
 * long totals in its own order, so those go to blocks that nothing reads at all.
 * - Nothing reads unspecified bytes.
 * - An operation is given bad indices only if the builder `allows_failure`, and never in a fork. */
#ifndef ORACLE_GENERATE_BUILDER_H
#define ORACLE_GENERATE_BUILDER_H

#include "oracle/generate/generate.h"

enum {
    IMAGES = 4, /* of an input whose values are given */
    /* The root's second body. */
    RAW_SLOT = 0,
    RAW_SLOTS = 4,
    FLAG_SLOT = RAW_SLOT + RAW_SLOTS,
    F32_SLOT,
    F64_SLOT = F32_SLOT + 2,
    MESH_SLOT = F64_SLOT + 2,
    HANDLE_SLOT = MESH_SLOT + 2,
    BVH_SLOT,
    GRID_SLOT,
    MOVING_MESH_SLOT,
    RECORD_SLOT,
    SLOT_COUNT
};

typedef struct chooser {
    recipe *recipe;
    gene *gene;
    size_t next;
} chooser;

/* A block that several genes use. It is as large as they reach. */
typedef struct shared_block {
    gene *declarer;
    wrp_view whole; /* the null array until it is used */
    unsigned depth; /* of the body that allocates a temporary */
    bool is_temporary;
} shared_block;

/* How a view may overlap the others of its operation. */
typedef enum overlap {
    FREELY,
    NOT_PEERS, /* none that says this too */
    NEVER
} overlap;

typedef struct claim {
    const gene *block;
    uint64_t start, end;
    overlap rule;
} claim;

typedef struct builder {
    wrp_case *t;
    chooser now;
    bool is_measuring;
    shared_block slots[SLOT_COUNT];
    wrp_object *objects[SLOT_COUNT];
    wrp_view handles[2], records[2], directory;
    const char *salt_name;          /* of the last salt that was named */
    LIST(shared_block) temporaries; /* the first `temporary_count` can be used here */
    size_t temporary_count;
    LIST(claim) claims; /* of the operation being built */
    unsigned raw_slots, depth, loop_depth, own_blocks, wrapped_percent;
    unsigned fork_depth;
    unsigned lane_slot; /* the raw slot that this stream mostly keeps to, plus 1; or 0 */
    bool allows_failure, has_meshes, has_huge_sizes, has_long_names, is_paused, names_values, saves_on_cpu;
} builder;

/* ---- Choices. 0 is the simplest. Make no two in an order that C leaves open, as of one call's arguments ---- */

/* From 0 to count - 1. */
uint32_t choose(builder *b, uint32_t count);
/* From 0 to `most`: mostly small, and often on an edge. */
int64_t choose_size(builder *b, uint32_t most);
/* The same, but in a few programs it may be past 2^16 or 2^18. */
int64_t choose_length(builder *b, uint32_t most);
/* 0, or that often from 1 to `most`. */
uint32_t rarely(builder *b, unsigned percent, uint32_t most);
bool chance(builder *b, unsigned percent);
/* The same, if the operation may be made to fail. */
bool chance_to_fail(builder *b, unsigned percent);
uint64_t choose_seed(builder *b);
const void *choose_bytes(builder *b, size_t size);
#define CHOOSE(b, type, ...) ((type[]){__VA_ARGS__})[choose(b, sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

/* Later choices are that gene's, from its first. Put what it returns back in `now` afterwards. */
chooser choose_as(builder *b, gene *g);
static inline gene *slot_gene(const builder *b, size_t slot) {
    return b->now.recipe->root.bodies[1].items[slot];
}

/* ---- Memory ---- */

typedef enum memory_class {
    RAW,   /* any bytes */
    FLAGS, /* the same, but often 0 */
    FLOATS /* of the view's type */
} memory_class;

typedef struct need {
    memory_class memory;
    wrp_type type;
    uint32_t lanes; /* 0 is 1 */
    int64_t count;
    overlap rule;
} need;

/* A contiguous view somewhere in shared memory. */
wrp_view take(builder *b, need wanted);
#define TAKE(b, ...) take(b, (need){__VA_ARGS__})
/* With a step, in elements, from `least` to 3 but never 0 unless that is the least. */
wrp_view take_stepped(builder *b, need wanted, int least);
/* Of u32, with axes in any order and any steps. With `repeats`, a step may be 0. */
wrp_view take_array(builder *b, int rank, const int64_t *shape, overlap rule, bool repeats);

/* Blocks for one gene alone. */
const char *own_name(builder *b, const char *stem);
wrp_view own_input(builder *b, const char *stem, wrp_type type, int64_t count, double low, double high);
/* A block of random values that is never rebound. */
typedef wrp_view block_maker(wrp_case *t, const char *name, wrp_type type, int64_t count);
wrp_view fixed_block(builder *b, block_maker *declare, const char *stem, wrp_type type, int64_t count, double low,
                     double high);
wrp_view own_output(builder *b, const char *stem, wrp_type type, int64_t count);
/* An input of i32 that never fall, from 0 to at most `most`. */
wrp_view own_offsets(builder *b, const char *stem, int64_t count, int64_t most);
/* Gives a block of 4- or 8-byte scalars values that are hard on floats. `is_tame` leaves out what could overflow. */
wrp_view give_awkward_values(builder *b, wrp_view block, uint64_t seed, bool is_tame);

void forget_temporaries_of_body(builder *b);

static inline wrp_view part_of(wrp_view view, int64_t first, int64_t count) {
    return wrp_view_slice(view, 0, first, count, 1);
}

/* ---- Genes ---- */

/* One of two, or NULL in a program without meshes. */
wrp_object *some_mesh(builder *b);
/* wrp_case_call, for an operation that the format which we write for Warp does not have. */
void call_beyond_warp(builder *b, const char *name, const void *call);
/* Often in a fork, and seldom elsewhere. */
wrp_arg maybe_read_only(builder *b, wrp_arg arg);
void build_body(builder *b, const gene_list *body);
/* The steps of that: a scope for temporaries, and each gene in it. */
void open_scope(builder *b);
void build_gene(builder *b, gene *g);
void close_scope(builder *b);
/* Builds it once, to learn each gene's reach. */
void measure_recipe(recipe *r);

#define DECLARE_BUILD(name, weight) void build_##name(builder *b);
ALL_GENES(DECLARE_BUILD)
#undef DECLARE_BUILD

#endif
