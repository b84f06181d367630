/* What a copy or a fill through any view must do, worked out byte by byte. */
#ifndef FUZZ_TARGETS_API_ELEMENTS_H
#define FUZZ_TARGETS_API_ELEMENTS_H

#include "fuzz/targets/api/world.h"

/* A view and its lists, with their memory as it was before a call. */
typedef struct elements {
    wrp_view view, lists[WRP_MAX_RANK];
    const uint8_t *now;
    uint8_t *before, *lists_before[WRP_MAX_RANK];
    size_t memory_size;
} elements;

/* Lent. It takes any view at all, and `lists` may be NULL. */
elements elements_of(world *w, wrp_view view, const wrp_view *lists);
/* The same, of a view whose offset counts from `memory`. */
elements elements_in(world *w, wrp_view view, const void *memory, size_t size);

/* The rest are for what a call has accepted. */
bool has_elements(const elements *of);
/* Lent: their bytes before the call, in row-major order. Empty if they are too many to check. */
wrp_bytes gathered(world *w, const elements *src);
/* The pattern, end to end, has been written to them in row-major order, and nothing else to their memory. */
void require_scattered(const elements *dst, wrp_bytes pattern);

#endif
