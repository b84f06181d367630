/* Where the elements of a strided or indexed view lie, and how to write them in a time that its memory bounds. */
#ifndef WRP_OPS_ELEMENTS_H
#define WRP_OPS_ELEMENTS_H

#include "engine/ops/descriptor.h"

typedef struct wrp_element_names {
    const char *view, *lists[WRP_MAX_RANK];
} wrp_element_names;

/* One operand of an array fill or copy. It borrows from the operation. */
typedef struct wrp_elements {
    const wrp_element_names *names;
    wrp_ref lowest;
    const wrp_ref *lists;
    const uint64_t *shape, *strides, *counts;
    uint64_t reversed, rank, size;
    bool get_one_value; /* so it does not matter which of two writes to an element comes last */
} wrp_elements;

wrp_elements wrp_fill_target(const wrp_array_fill_op *op);
wrp_elements wrp_copy_target(const wrp_array_copy_op *op);
wrp_elements wrp_copy_source(const wrp_array_copy_op *op);

typedef enum wrp_axis_walk {
    WRP_EVERY_ENTRY,    /* step i is entry i; if all entries are in one place, there is one step */
    WRP_LISTED_ENTRIES, /* step i is the list's i-th index */
    WRP_MARKED_ENTRIES  /* step i is entry i if the list names it, for a list that is longer than its axis */
} wrp_axis_walk;

typedef struct wrp_walk {
    wrp_axis_walk axes[WRP_MAX_RANK];
    uint64_t steps[WRP_MAX_RANK]; /* 1 past the rank */
    uint64_t visits;              /* their product, or UINT64_MAX if that overflows */
    bool in_order;                /* two elements may get different values for a byte, so the later must win */
} wrp_walk;

/* ---- For these, each axis up to the rank has entries ---- */

/* From the lowest byte to past the highest. */
uint64_t wrp_elements_reach(const wrp_elements *elements);
/* From the lowest byte to the element whose entries are all 0. */
uint64_t wrp_elements_origin(const wrp_elements *elements);
wrp_walk wrp_walk_of(const wrp_elements *target);

static inline int64_t wrp_elements_stride(const wrp_elements *elements, size_t axis) {
    return elements->reversed >> axis & 1 ? -(int64_t)elements->strides[axis] : (int64_t)elements->strides[axis];
}

/* In how many places they lie, or 0 if two of those may share bytes. */
uint64_t wrp_elements_count_apart(const wrp_elements *elements);
/* Of those that lie apart: whether one has the byte at `*offset` from the lowest. That becomes its offset there. */
bool wrp_elements_locate(const wrp_elements *elements, uint64_t *offset);

/* ---- For descriptors ---- */

/* The rules of its axes. It adds the view's span to the footprint, and then those of the lists. */
WRP_MUST_USE wrp_status wrp_elements_check(const wrp_elements *elements, wrp_access access, wrp_footprint *footprint,
                                           wrp_error *err);
/* Refuses a target whose walk is out of all proportion to its memory. */
WRP_MUST_USE wrp_status wrp_elements_check_rewriting(const wrp_elements *target, wrp_error *err);

/* A caller's view and its lists, as a record holds them. */
typedef struct wrp_taken_view {
    uint64_t shape[WRP_MAX_RANK], strides[WRP_MAX_RANK], counts[WRP_MAX_RANK], reversed;
    bool is_empty; /* it chooses no element, and the rest may be out of range */
} wrp_taken_view;

WRP_MUST_USE wrp_status wrp_view_take(const wrp_view *view, const wrp_view *lists, const wrp_element_names *names,
                                      wrp_taken_view *out, wrp_error *err);

/* Fails unless an array copy could set the view that a binding names. It has elements, whose size does not overflow. */
WRP_MUST_USE wrp_status wrp_binding_check_strides(const wrp_binding *binding, wrp_status status, wrp_error *err);

#endif
