/* Where the elements of a view lie. */
#ifndef ORACLE_CASE_VIEWS_H
#define ORACLE_CASE_VIEWS_H

#include "wrp.h"

uint64_t element_size(const wrp_view *view);
/* Of all its elements, end to end. */
uint64_t span_size(const wrp_view *view);
bool is_contiguous(const wrp_view *view);

typedef struct byte_range {
    int64_t start, end;
} byte_range;

/* From its lowest byte to past its highest, counted from its first element. It is empty if the view is. */
byte_range reach_of_view(const wrp_view *view);

/* Between a view whose first element is at `first`, and its elements end to end in row-major order. */
void gather(const wrp_view *view, const uint8_t *first, uint8_t *packed);
void scatter(const wrp_view *view, uint8_t *first, const uint8_t *packed);

#endif
