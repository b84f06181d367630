/* Where in a program's memory handles are stored. Pointers count as handles, unless they are named apart. */
#ifndef WRP_OPS_HANDLES_H
#define WRP_OPS_HANDLES_H

#include "engine/ops/descriptor.h"

enum {
    WRP_HANDLE_SIZE = 8
};

/* For sorting wrp_refs. */
int wrp_refs_compare(const void *left, const void *right);

/* How many handles it marks. */
uint64_t wrp_slot_count(const wrp_program *program, const wrp_handle_slot *slot);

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
bool wrp_region_holds_pointers(const wrp_program *program, size_t region);
bool wrp_holds_pointer(const wrp_program *program, wrp_ref place);

#endif
