/* The reference model: what each statement means, in plain loops. It calls nothing in the engine. */
#ifndef ORACLE_REFERENCE_MODEL_H
#define ORACLE_REFERENCE_MODEL_H

#include "oracle/case/case.h"

typedef struct model {
    const wrp_case *t;
    uint8_t **blocks;
    void **libraries; /* for each module */
    int round;
    uint64_t work_done;
} model;

/* NULL for the null array. */
uint8_t *model_address(const model *m, const wrp_buffer *buffer, uint64_t offset);

static inline uint8_t *model_at(const model *m, const wrp_view *view) {
    return model_address(m, view->buffer, view->offset);
}

/* Skips WRP_PAUSED bodies. The status is the one that the engine must give. */
wrp_status model_run(model *m, const statement_list *statements);

/* Returns how many threads ran. */
uint64_t model_launch(const model *m, const statement *launch);

#endif
