/* A workload as data: its memory, the statements of one step, and what is known of its answers. Every mode interprets
 * this one description. A view's `buffer` points to a case_buffer here, and each mode maps that to its own memory. */
#ifndef ORACLE_CASE_CASE_H
#define ORACLE_CASE_CASE_H

#include "oracle/case/calls.h"
#include "oracle/case/views.h"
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
    bool bound, foreign, rebound, released, on_host;
    bool is_value;  /* of a named argument */
    bool is_target; /* of a stored pointer */
    bool is_allocated_by_child;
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
    DO_CHILD,
    DO_PAUSED,
    DO_EVENT_RECORD,
    DO_EVENT_WAIT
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
    unsigned stream, event;
    size_t child;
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

typedef struct case_module {
    const char *source;
    bool carries_source;
} case_module;

typedef struct case_child {
    const char *name;
    const statement *first; /* any later launch has a copy of its body */
    size_t outer;           /* the child that it is listed in, plus 1; or 0 */
    bool is_loaded;
} case_child;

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

/* Eight bytes of a block that hold a handle or a pointer. */
typedef struct case_slot {
    size_t block;
    uint64_t offset;
    bool is_pointer;
    /* What it starts with; both are NULL for 0. */
    const case_object *object;
    const case_buffer *target;
    uint64_t target_offset; /* in the block */
} case_slot;

/* A wrp_array in a block, but for its two slots. */
typedef struct case_stored_array {
    size_t block;
    uint64_t offset;
    wrp_view view;
} case_stored_array;

typedef struct case_layout {
    wrp_view elements;
    const wrp_stored_member *members; /* NULL for wrp_declare_handles */
    size_t member_count;
    const wrp_arg *values;
} case_layout;

typedef struct case_answer {
    unsigned round;
    wrp_status status;
    wrp_view span;
    wrp_bytes bytes;
} case_answer;

typedef struct open_body {
    statement_list *statements;
    bool entered, paused;
    unsigned stream;
    size_t child; /* the innermost around it, plus 1; or 0 */
} open_body;

struct wrp_case {
    pool memory;
    const char *source;
    LIST(case_block) blocks;
    LIST(case_buffer *) buffers;
    LIST(case_binding) bindings; /* besides those of whole blocks */
    LIST(case_module) modules;
    LIST(case_child) children;
    LIST(const char *) later_modules;
    LIST(case_answer) answers;
    LIST(case_object *) objects;
    LIST(case_layout) layouts;
    LIST(case_slot) slots;
    LIST(case_stored_array) stored_arrays;
    unsigned stream_count, event_count;
    bool is_flattened;      /* the engine gets all work on one stream, and in one graph */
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
/* Fails the job unless each child that is to be loaded can be. */
void case_check_children(const wrp_case *t);
bool can_be_loaded(const wrp_case *t, const statement *child);
/* The block that gives a named argument its bytes, or NULL. */
const case_block *value_block(const wrp_case *t, const wrp_arg *arg);

/* Appends to the body that is open. */
statement *case_add_statement(wrp_case *t, statement_kind kind);
/* Later statements go into that body, until wrp_case_inside_ closes it. */
void case_open_body(wrp_case *t, statement *owner, size_t which);

static inline open_body *innermost_body(const wrp_case *t) {
    return &t->open.items[t->open.count - 1];
}

static inline bool is_control(const statement *s) {
    return s->kind == DO_IF || s->kind == DO_WHILE || s->kind == DO_DO_WHILE || s->kind == DO_CHILD;
}

static inline bool is_event(const statement *s) {
    return s->kind == DO_EVENT_RECORD || s->kind == DO_EVENT_WAIT;
}

/* Releases, pauses and events are none. */
static inline bool is_operation(const statement *s) {
    return s->kind != DO_RELEASE && s->kind != DO_PAUSED && !is_event(s);
}

/* A copy or a fill with a view that is not contiguous. */
static inline bool is_strided_move(const statement *s) {
    bool moves = s->kind == DO_COPY || s->kind == DO_FILL || s->kind == DO_FILL_BYTE;
    return moves && !(is_contiguous(&s->target) && is_contiguous(&s->source));
}

/* As wrp.h calls it, without "wrp_". */
const char *operation_name(const statement *s);
/* Whether a graph would hold anything for it. */
bool does_work(const statement *s);
bool any_does_work(const statement_list *statements);
/* Bodies included. */
size_t count_operations(const statement_list *statements);
/* Calls `visit` for each view that the statement names, but for the null array. */
void each_view(const statement *s, void (*visit)(void *user, const wrp_view *view), void *user);
/* The same for each argument of a launch, with its members and adjoints. */
void each_argument(const statement *s, void (*visit)(void *user, const wrp_arg *arg), void *user);
/* Sets the entry of each block that it, or its bodies, name. */
void mark_blocks(const statement *s, bool *is_named);
/* Its place, from 0, in each body down to its own: "3.else.0". NULL if it is not there. */
const char *path_of(pool *memory, const statement_list *statements, const statement *s);

/* Whether it holds for any statement that a capture would be given, at any depth. */
bool any_recorded(const wrp_case *t, const statement_list *statements,
                  bool (*holds)(const wrp_case *t, const statement *s));
/* Those two are for that. A graph keeps the module even of a launch with no threads. */
bool launches_source(const wrp_case *t, const statement *s);
bool launches_binary(const wrp_case *t, const statement *s);

/* Calls `visit` for the body of each WRP_PAUSED, at any depth, in order. */
void each_paused_body(const statement_list *statements, void (*visit)(void *user, const statement_list *body),
                      void *user);

#endif
