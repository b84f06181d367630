/* What a statement may read and write, by the rules of wrp.h and whatever the memory holds. */
#ifndef ORACLE_REFERENCE_FOOTPRINT_H
#define ORACLE_REFERENCE_FOOTPRINT_H

#include "oracle/case/case.h"

typedef struct touch {
    size_t index; /* of a block or an object */
    uint64_t start, end;
    bool is_object, writes;
    bool is_certain; /* the engine must count it too; for any other it may know better */
} touch;

typedef LIST(touch) footprint;

/* Bodies included. */
void add_footprint(pool *memory, const wrp_case *t, const statement *s, footprint *touches);
/* A touch of `a` that conflicts with one of `b`, or NULL. */
const touch *find_conflict(const footprint *a, const footprint *b, bool must_be_certain);

#endif
