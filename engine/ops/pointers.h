/* Stored pointers as a file has them: 0, or the target's place in all regions laid end to end, from 1. The program's
 * handles have been indexed. */
#ifndef WRP_OPS_POINTERS_H
#define WRP_OPS_POINTERS_H

#include "engine/ops/handles.h"

static inline uint64_t wrp_saved_pointer(const wrp_program *program, wrp_ref target) {
    return wrp_ref_present(target) ? program->regions.items[target.region].flat_start + target.offset + 1 : 0;
}

/* Absent for 0, and for a number that is past the last region. */
wrp_ref wrp_saved_pointer_target(const wrp_program *program, uint64_t number);

/* Fails with `status` unless each leads into a region, and each stored array's elements start inside theirs. */
WRP_MUST_USE wrp_status wrp_pointers_check(const wrp_program *program, wrp_contents contents, wrp_status status,
                                           wrp_error *err);

#endif
