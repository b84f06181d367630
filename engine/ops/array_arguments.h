/* The arrays inside a launch's arguments. A file gives no types, but only an array has two relocations side by side and
 * then 40 bytes with none. Nor need it give an element's size, so what is checked is each element's first byte. */
#ifndef WRP_OPS_ARRAY_ARGUMENTS_H
#define WRP_OPS_ARRAY_ARGUMENTS_H

#include "engine/ops/descriptor.h"
#include "wrp_kernel.h"

/* The argument's relocations are in order, apart, inside it, and point into their regions. */
WRP_MUST_USE wrp_status wrp_argument_check_arrays(const wrp_argument *argument, wrp_footprint *footprint,
                                                  wrp_error *err);

/* Visits the memory that a kernel can reach through each pointer of an argument that has been checked. Where the size
 * of an element is not known, an array goes on to the end of its region, and any other pointer has all of its own. */
WRP_MUST_USE wrp_status wrp_argument_each_span(const wrp_program *program, const wrp_argument *argument,
                                               wrp_status (*visit)(void *user, const wrp_span *span), void *user);

/* Whether an array whose data is at `origin` has a possible shape, and each of its elements starts inside that region.
 */
bool wrp_array_is_inside(const wrp_program *program, const wrp_array *array, wrp_ref origin);

/* Whether plain bytes are an array with elements and an address, down to the zeros of its other axes. */
bool wrp_starts_with_array(wrp_bytes bytes);

#endif
