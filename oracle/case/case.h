/* A workload as data: its memory, the statements of one step, and what is known of its answers. Every mode interprets
 * this one description. A view's `buffer` points to a case_buffer here, and each mode maps that to its own memory. */
#ifndef ORACLE_CASE_CASE_H
#define ORACLE_CASE_CASE_H

#include "oracle/case/calls.h"
#include "oracle/support/pool.h"

#define WRP_WITHOUT_PLACES_
#include "wrp_workload.h"

enum {
    FEWEST_ROUNDS = 4
};

typedef enum block_role {
    ROLE_INPUT,
    ROLE_OUTPUT,
    ROLE_STATE,
    ROLE_TEMPORARY
} block_role;

/* A wrp_buffer: a whole block, or a wrapped span of one. */
typedef struct case_buffer {
    size_t index, block;
    uint64_t offset, size;
    bool wrapped;
} case_buffer;

typedef struct case_tolerance {
    double absolute, relative;
    const char *reason; /* NULL if there is none */
} case_tolerance;

typedef struct case_block {
    const char *name;
    block_role role;
    wrp_type type;
    uint64_t size, width; /* of the block, and of one scalar */
    const case_buffer *whole;
    bool bound, foreign, rebound, released;
    double low, high;
    wrp_bytes images;
    uint64_t seed;
    case_tolerance tolerance, gpu_tolerance;
} case_block;

typedef enum statement_kind {
    DO_LAUNCH,
    DO_COPY,
    DO_FILL_BYTE,
    DO_FILL,
    DO_WRITE,
    DO_CALL,
    DO_ALLOC,
    DO_RELEASE,
    DO_IF,
    DO_WHILE,
    DO_DO_WHILE,
    DO_PAUSED
} statement_kind;

typedef struct source_place {
    const char *file; /* or NULL */
    int line;
} source_place;

typedef struct statement statement;
typedef LIST(statement *) statement_list;

struct statement {
    statement_kind kind;
    size_t number; /* in the order of listing, from 0 */
    source_place place;
    wrp_view target; /* dst, the temporary or the condition */
    wrp_view source;
    wrp_bytes bytes;
    uint64_t flags;
    wrp_launch_desc launch; /* with its defaults filled in */
    size_t module;
    call_kind call;
    void *desc; /* the call's public description */
    statement_list bodies[2];
    bool has_else;
    uint32_t probes[3]; /* at the start of each body, and after it; 0 for none */
};

typedef struct case_binding {
    const char *name;
    wrp_view view;
} case_binding;

typedef enum object_kind {
    OBJECT_MESH,
    OBJECT_BVH,
    OBJECT_HASH_GRID
} object_kind;

/* What a workload's wrp_object pointers point to. */
typedef struct case_object {
    size_t index;
    object_kind kind;
    wrp_mesh_desc mesh;
    wrp_bvh_desc bvh;
    wrp_hash_grid_desc grid;
} case_object;

/* Eight bytes of a block that hold a handle. */
typedef struct case_handle {
    size_t block;
    uint64_t offset;
    const case_object *first; /* or NULL */
} case_handle;

typedef struct case_answer {
    unsigned round;
    wrp_status status;
    wrp_view span;
    wrp_bytes bytes;
} case_answer;

typedef struct open_body {
    statement_list *statements;
    bool entered, paused;
} open_body;

struct wrp_case {
    pool memory;
    const char *source;
    LIST(case_block) blocks;
    LIST(case_buffer *) buffers;
    LIST(case_binding) bindings; /* besides those of whole blocks */
    LIST(const char *) modules;  /* source files */
    LIST(const char *) later_modules;
    LIST(case_answer) answers;
    LIST(case_object *) objects;
    LIST(wrp_view) handle_views;
    LIST(case_handle) handles;
    const char *unsaveable; /* the words of the refusal, or NULL */
    struct {
        const char *words, *cause; /* NULL if it lists none */
    } warp_fault;
    statement_list step;
    size_t statement_count;
    uint64_t options, loop_turns;
    unsigned fewest_rounds, steps; /* in each round */

    /* While it is being described: */
    LIST(open_body) open;
    size_t module;
    source_place place; /* of the next statement */
    uint64_t random_state, seed;
};

typedef struct workload {
    const char *source, *name;
    void (*describe)(wrp_case *t);                  /* or NULL */
    void (*add)(wrp_case *t, const void *addition); /* or NULL: what the oracle itself lists after that */
    const void *addition;
    uint64_t seed; /* of random contents */
} workload;

/* Calls the workload's function. For use inside a job, which a mistake in the workload fails. */
wrp_case *case_describe(const workload *subject);
/* The same again, for a later round of an eager mode. */
wrp_case *case_describe_again(const workload *subject, const wrp_case *first);
void case_free(wrp_case *t);
unsigned case_round_count(const wrp_case *t);

static inline const case_buffer *buffer_of(const wrp_buffer *buffer) {
    return (const case_buffer *)(const void *)buffer;
}

static inline const case_object *object_of(const wrp_object *object) {
    return (const case_object *)(const void *)object;
}

/* Fails the job unless it is NULL or one of this case's. */
void case_check_object(const wrp_case *t, const wrp_object *object);
/* Fails the job unless the view, and its gradient, lie inside buffers of this case that have not been released. */
void case_check_view(const wrp_case *t, const wrp_view *view, const char *what);
/* The same, and it must be contiguous. Returns its size. */
uint64_t case_check_span(const wrp_case *t, const wrp_view *view, const char *what);
/* Of a contiguous view. */
uint64_t span_size(const wrp_view *view);

/* Appends to the body that is open. */
statement *case_add_statement(wrp_case *t, statement_kind kind);

static inline bool is_control(const statement *s) {
    return s->kind == DO_IF || s->kind == DO_WHILE || s->kind == DO_DO_WHILE;
}

/* As wrp.h calls it, without "wrp_". */
const char *operation_name(const statement *s);
/* Whether a graph would hold anything for it. */
bool does_work(const statement *s);
bool any_does_work(const statement_list *statements);
/* Bodies included; releases and pauses are none. */
size_t count_operations(const statement_list *statements);
/* Calls `visit` for each view that the statement names, but for the null array. */
void each_view(const statement *s, void (*visit)(void *user, const wrp_view *view), void *user);
/* Its place, from 0, in each body down to its own: "3.else.0". NULL if it is not there. */
const char *path_of(pool *memory, const statement_list *statements, const statement *s);

bool has_call(const statement_list *statements, call_kind kind);

/* Calls `visit` for the body of each WRP_PAUSED, at any depth, in order. */
void each_paused_body(const statement_list *statements, void (*visit)(void *user, const statement_list *body),
                      void *user);

#endif
