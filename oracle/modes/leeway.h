/* Where a device's floats may differ from the reference's. Everything else is compared bit for bit. */
#ifndef ORACLE_MODES_LEEWAY_H
#define ORACLE_MODES_LEEWAY_H

#include "oracle/case/case.h"
#include "oracle/modes/platform.h"

typedef enum leeway {
    BIT_FOR_BIT,
    NANS_ALIKE, /* a GPU's arithmetic gives a NaN of its own, whichever went in */
    REORDERED   /* that, and each scalar's slack: a GPU adds in another order */
} leeway;

leeway leeway_on(const platform *on);

/* Sets the marks of each f32 or f64 that differs no more than it may. `slack` has a double for each scalar, at any
 * alignment, or is NULL. Returns the largest part of a slack that was needed. */
double excuse_floats(leeway allowed, wrp_type type, const uint8_t *want, const uint8_t *got, const uint8_t *slack,
                     size_t size, uint8_t *marks);

/* The same for a tolerance that holds in every mode. */
double excuse_within(const case_tolerance *stated, wrp_type type, const uint8_t *want, const uint8_t *got, size_t size,
                     uint8_t *marks);

/* An f32 or f64. */
double float_at(wrp_type type, const uint8_t *scalar);

#endif
