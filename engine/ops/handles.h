/* Where in a program's memory handles are stored, and what its operations do there. */
#ifndef WRP_OPS_HANDLES_H
#define WRP_OPS_HANDLES_H

#include "engine/ops/descriptor.h"

enum {
    WRP_HANDLE_SIZE = 8
};

/* Fills the program's list of handles from its slots, once its regions and objects are final. Handles that overlap each
 * other, or an object's arrays, fail with `status`. */
WRP_MUST_USE wrp_status wrp_handles_index(wrp_program *program, wrp_status status, wrp_error *err);

/* A part of that list, for WRP_EACH. */
typedef struct wrp_handle_places {
    const wrp_ref *items;
    size_t count;
} wrp_handle_places;

/* Those with a byte in the span. */
wrp_handle_places wrp_handles_within(const wrp_program *program, wrp_ref start, uint64_t size);
bool wrp_holds_handle(const wrp_program *program, wrp_ref place);

/* No relocation reaches the bytes of a fill, or of a copy from memory that is not marked. This fails, with `status`, at
 * the first that would put anything but zeros where a handle belongs. */
WRP_MUST_USE wrp_status wrp_handles_check_writes(const wrp_program *program, wrp_contents contents, wrp_status status,
                                                 wrp_error *err);

/* Whether every launch is certain to overwrite the handle before anything reads it. */
bool wrp_handle_is_overwritten_first(const wrp_program *program, wrp_ref place);

#endif
