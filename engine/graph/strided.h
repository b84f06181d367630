/* Plain copies, fills and host transfers of views that are not contiguous, as array copies and fills. */
#ifndef WRP_GRAPH_STRIDED_H
#define WRP_GRAPH_STRIDED_H

#include "engine/graph/plan.h"

/* Each view has been checked. A contiguous one of the two takes the other's element and shape. */
WRP_MUST_USE wrp_status wrp_plan_add_strided_copy(wrp_plan *plan, wrp_view dst, wrp_view src, wrp_error *err);
WRP_MUST_USE wrp_status wrp_plan_add_strided_fill(wrp_plan *plan, wrp_view dst, wrp_bytes pattern, wrp_error *err);

/* These two run at once, whatever is being captured, and wait. `data` has the elements in row-major order. The bytes
 * between elements are left alone, since other streams may be using them. */
WRP_MUST_USE wrp_status wrp_view_gather(wrp_stream *stream, wrp_view src, void *data, size_t size, wrp_error *err);
WRP_MUST_USE wrp_status wrp_view_scatter(wrp_stream *stream, wrp_view dst, const void *data, size_t size,
                                         wrp_error *err);

#endif
