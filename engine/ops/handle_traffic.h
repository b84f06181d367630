/* What a program's copies and fills do to its stored handles, once those are indexed. */
#ifndef WRP_OPS_HANDLE_TRAFFIC_H
#define WRP_OPS_HANDLE_TRAFFIC_H

#include "engine/ops/handles.h"

/* The others look at each handle that each operation moves. This holds that work within the limit handles. */
WRP_MUST_USE wrp_status wrp_handles_check_traffic(const wrp_program *program, wrp_error *err);

/* No relocation reaches the bytes of a fill, or of a copy from memory that is not marked. This fails, with `status`, at
 * the first that would put anything but zeros where a handle belongs. */
WRP_MUST_USE wrp_status wrp_handles_check_writes(const wrp_program *program, wrp_contents contents, wrp_status status,
                                                 wrp_error *err);

typedef struct wrp_handle_fate {
    bool may_be_read;          /* by a copy */
    bool is_overwritten_first; /* in every launch, before anything can read it */
} wrp_handle_fate;

/* One for each of the program's handles. NULL when memory runs out. */
const wrp_handle_fate *wrp_handles_find_fates(const wrp_program *program, wrp_arena *arena);

#endif
