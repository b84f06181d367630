/* The memory of a buffer that was allocated during a capture is never freed. It changes no result. */
#include "conformance/faults/temporaries.h"

WRAP(wrp_status, wrp_graph_create, wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err) {
    WRP_TRY(real_wrp_graph_create(plan, live, out, err));
    /* Wrapped memory is left for its owner to free, and this has none. */
    WRP_EACH (buffer, (*out)->plan.buffers)
        if (is_temporary(&(*out)->plan, *buffer)) (*buffer)->wrapped = true;
    return WRP_OK;
}
