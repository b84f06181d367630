/* The arrays inside a launch's arguments. A file gives no types, but only an array has two relocations side by side and
 * then 40 bytes with none. Nor does it give an element's size, so what is checked is each element's first byte. */
#ifndef WRP_OPS_ARRAY_ARGUMENTS_H
#define WRP_OPS_ARRAY_ARGUMENTS_H

#include "engine/ops/descriptor.h"
#include "wrp_kernel.h"

/* The argument's relocations are in order, apart, inside it, and point into their regions. */
WRP_MUST_USE wrp_status wrp_argument_check_arrays(const wrp_argument *argument, wrp_footprint *footprint,
                                                  wrp_error *err);

/* Whether its rank, extents and strides are those of an array with elements, down to the zeros of the other axes. */
bool wrp_is_surely_filled_array(const wrp_array *array);

#endif
