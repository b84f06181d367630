/* A graph keeps no reference to the buffers that were allocated during its capture. */
#include "conformance/faults/temporaries.h"

WRAP(wrp_status, wrp_graph_create, wrp_plan *plan, wrp_live *live, wrp_graph **out, wrp_error *err) {
    WRP_TRY(real_wrp_graph_create(plan, live, out, err));
    WRP_EACH (buffer, (*out)->plan.buffers) {
        if (!is_temporary(&(*out)->plan, *buffer)) continue;
        wrp_buffer_release(*buffer);
        *buffer = NULL;
    }
    return WRP_OK;
}
