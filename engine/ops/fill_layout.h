/* Where the elements of an array fill lie, and how to visit them in a time that its memory bounds. */
#ifndef WRP_OPS_FILL_LAYOUT_H
#define WRP_OPS_FILL_LAYOUT_H

#include "engine/ops/ops.h"

typedef enum wrp_fill_axis {
    WRP_EVERY_ENTRY,    /* step i is entry i; if all entries are in one place, there is one step */
    WRP_LISTED_ENTRIES, /* step i is the list's i-th index */
    WRP_MARKED_ENTRIES  /* step i is entry i if the list names it, for a list that is longer than its axis */
} wrp_fill_axis;

typedef struct wrp_fill_walk {
    wrp_fill_axis axes[WRP_MAX_RANK];
    uint64_t steps[WRP_MAX_RANK]; /* 1 past the rank */
    uint64_t visits;              /* their product, or UINT64_MAX if that overflows */
    bool in_order;                /* two elements may share only some of their bytes, so the later must win */
} wrp_fill_walk;

/* For these, each axis up to the rank has entries. */

/* From the first byte of dst to past its last. */
uint64_t wrp_fill_reach(const wrp_array_fill_op *op);
wrp_fill_walk wrp_fill_walk_of(const wrp_array_fill_op *op);
/* Whether some indices could make it put anything but 0 at this offset from dst. Where elements share bytes, that is
 * taken to be so. */
bool wrp_fill_may_set_byte(const wrp_array_fill_op *op, uint64_t offset);

#endif
