/* The reference model: what each statement means, in plain loops. It calls nothing in the engine. */
#ifndef ORACLE_REFERENCE_MODEL_H
#define ORACLE_REFERENCE_MODEL_H

#include "oracle/case/case.h"

/* An object is no more than its arrays. Its address is its handle. */
typedef struct model_object {
    const case_object *declared;
    size_t count; /* triangles, boxes or points */
    size_t vertex_count;
    const wrp_vec3 *positions, *velocities;
    const int32_t *indices;
    wrp_vec3 *lowers, *uppers, *points; /* copies, as of the last update */
} model_object;

/* A scalar that a long scan or sum wrote. */
typedef struct model_total {
    double value, slack;
} model_total;

/* The first two are the start of that body. */
typedef enum model_event {
    IN_FIRST_BODY,
    IN_SECOND_BODY,
    AFTER_STATEMENT,
    STATEMENT_FAILED /* only the innermost one */
} model_event;

typedef struct model {
    pool memory;
    const wrp_case *t;
    uint8_t **blocks;
    uint8_t **marks;      /* for each block and byte: it was last left unspecified */
    uint8_t **scribbles;  /* what was put there then */
    model_total **slacks; /* for each block and scalar; NULL for a block that has none */
    uint64_t random_state;
    void **libraries; /* for each module; the caller fills it */
    model_object *objects;
    LIST(bool) has_run; /* for each statement */
    uint64_t work_done;
    LIST(uint64_t) turns; /* of the `loop_depth` loops that are running, from the outermost and from 1 */
    size_t loop_depth;
    void (*observe)(void *observer, const statement *s, model_event event); /* or NULL */
    void *observer;
} model;

/* Each `variant` has other guards and scribbles. */
void model_init(model *m, const wrp_case *t, uint8_t variant);
void model_deinit(model *m);
/* From the blocks' present contents. Returns the model's anchors. */
const uint64_t *model_make_objects(model *m);

/* Spoils a span, so that a workload which reads it cannot pass, and marks it until something else is written there. */
void model_leave_unspecified(model *m, const uint8_t *start, size_t size);
const uint8_t *model_unspecified(model *m, size_t block);

/* The block that holds a byte, and the byte's offset there. */
size_t model_block_at(const model *m, const uint8_t *byte, size_t *offset);
/* NULL for the null array. */
uint8_t *model_address(const model *m, const wrp_buffer *buffer, uint64_t offset);

static inline uint8_t *model_at(const model *m, const wrp_view *view) {
    return model_address(m, view->buffer, view->offset);
}

/* Skips WRP_PAUSED bodies. The status is the one that the engine must give. */
wrp_status model_run(model *m, const statement_list *statements);
bool model_has_run(const model *m, const statement *s);

wrp_status model_launch(model *m, const statement *launch);
bool model_mesh_is_sound(const model_object *object);

#define DECLARE_MODEL(name, ...) wrp_status model_##name(model *m, const wrp_##name##_desc *call);
ALL_CALLS(DECLARE_MODEL)
#undef DECLARE_MODEL

/* For those. The first two count elements and scalars, and the third fails the job for a view that is too short. */
int64_t model_length(const wrp_view *view);
int64_t model_scalars(const wrp_view *view);
void *model_array(const model *m, const wrp_view *view, int64_t least_length, const char *name);
/* How many i32 lie between the view and the end of its buffer. */
int64_t model_room(const wrp_view *view);

#endif
