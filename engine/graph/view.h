/* Checking the views that callers pass. */
#ifndef WRP_GRAPH_VIEW_H
#define WRP_GRAPH_VIEW_H

#include "engine/graph/device.h"
#include "engine/ops/operands.h"

/* Every element, and every element of the gradient, must lie inside a buffer of this device. */
WRP_MUST_USE wrp_status wrp_view_check(const wrp_view *view, const wrp_device *device, wrp_error *err);
/* The same, and it must be contiguous. */
WRP_MUST_USE wrp_status wrp_view_check_contiguous(const wrp_view *view, const wrp_device *device, uint64_t *size,
                                                  wrp_error *err);
/* Its scalars are where the processor can load them. The view has been checked. */
WRP_MUST_USE wrp_status wrp_view_check_aligned(const wrp_view *view, wrp_error *err);

bool wrp_view_is_empty(const wrp_view *view);

/* ---- Of a view that has been checked ---- */

/* The bytes from its lowest to its highest, and how many of them lie before its first element. */
typedef struct wrp_view_bounds {
    uint64_t size, below;
} wrp_view_bounds;

wrp_view_bounds wrp_view_span(const wrp_view *view);
bool wrp_view_is_contiguous(const wrp_view *view);
/* Of its elements laid end to end. */
WRP_MUST_USE wrp_status wrp_view_dense_size(const wrp_view *view, uint64_t *size, wrp_error *err);
/* Each element as plain bytes, which need no alignment. */
WRP_MUST_USE wrp_status wrp_view_untype(wrp_view *view, wrp_error *err);

#endif
