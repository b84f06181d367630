/* The reference model's memory, and which of its bytes are unspecified. */
#include "oracle/case/contents.h"
#include "oracle/reference/model.h"
#include "oracle/support/heap.h"
#include "oracle/support/isolate.h"

#include <string.h>

void model_init(model *m, const wrp_case *t, uint8_t variant) {
    *m = (model){.t = t, .random_state = variant};
    heap_vary((uint8_t)(2 * variant + 1));
    m->blocks = pool_take(&m->memory, t->blocks.count, sizeof *m->blocks);
    m->marks = pool_take(&m->memory, t->blocks.count, sizeof *m->marks);
    m->scribbles = pool_take(&m->memory, t->blocks.count, sizeof *m->scribbles);
    m->slacks = pool_take(&m->memory, t->blocks.count, sizeof(model_total *));
    m->libraries = pool_take(&m->memory, t->modules.count, sizeof *m->libraries);
    m->objects = pool_take(&m->memory, t->objects.count, sizeof *m->objects);
    for (size_t i = 0; i < t->blocks.count; i++) {
        m->blocks[i] = heap_allocate(t->blocks.items[i].size);
        heap_label(m->blocks[i], t->blocks.items[i].name);
    }
}

void model_deinit(model *m) {
    for (size_t i = 0; i < m->t->blocks.count; i++) heap_free(m->blocks[i], m->t->blocks.items[i].size);
    pool_free(&m->memory);
}

uint8_t *model_address(const model *m, const wrp_buffer *buffer, uint64_t offset) {
    return buffer ? m->blocks[buffer_of(buffer)->block] + buffer_of(buffer)->offset + offset : NULL;
}

int64_t model_length(const wrp_view *view) {
    int64_t length = view->rank ? 1 : 0;
    for (int axis = 0; axis < view->rank; axis++) length *= view->shape[axis];
    return length;
}

int64_t model_scalars(const wrp_view *view) {
    return model_length(view) * view->lanes;
}

void *model_array(const model *m, const wrp_view *view, int64_t least_length, const char *name) {
    if (model_scalars(view) < least_length) bad_workload("%s is too short", name);
    if (view->rank == 1 && view->shape[0] > 1 && (uint64_t)(view->strides[0] * view->shape[0]) != span_size(view))
        bad_workload("%s is not contiguous", name);
    return model_at(m, view);
}

int64_t model_room(const wrp_view *view) {
    return view->buffer ? (int64_t)((buffer_of(view->buffer)->size - view->offset) / sizeof(int32_t)) : 0;
}

size_t model_block_at(const model *m, const uint8_t *byte, size_t *offset) {
    for (size_t block = 0; block < m->t->blocks.count; block++) {
        *offset = (uintptr_t)byte - (uintptr_t)m->blocks[block];
        if (*offset < m->t->blocks.items[block].size) return block;
    }
    job_fail("the reference wrote outside the workload's memory");
}

void model_leave_unspecified(model *m, const uint8_t *start, size_t size) {
    if (!size) return;
    size_t first, block = model_block_at(m, start, &first);
    if (!m->marks[block]) {
        m->marks[block] = pool_take(&m->memory, m->t->blocks.items[block].size, 1);
        m->scribbles[block] = pool_take(&m->memory, m->t->blocks.items[block].size, 1);
    }
    for (size_t at = first; at < first + size; at++) {
        m->blocks[block][at] = m->scribbles[block][at] = (uint8_t)next_random(&m->random_state);
        m->marks[block][at] = 1;
    }
}

/* Kernels do not say what they write, so a scalar counts as written once it no longer holds its scribble. */
const uint8_t *model_unspecified(model *m, size_t block) {
    const case_block *whole = &m->t->blocks.items[block];
    uint8_t *marks = m->marks[block];
    /* A sort may see an 8-byte scalar as two. */
    size_t width = whole->width < 4 ? whole->width : 4;
    for (size_t at = 0; marks && at < whole->size; at++)
        if (marks[at] && m->blocks[block][at] != m->scribbles[block][at]) memset(marks + at - at % width, 0, width);
    return marks;
}
