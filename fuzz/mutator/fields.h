/* The numbers in each part that can be changed. Those of a record come from the engine's own field tables. */
#ifndef FUZZ_MUTATOR_FIELDS_H
#define FUZZ_MUTATOR_FIELDS_H

#include "fuzz/mutator/tree.h"

typedef enum role {
    QUANTITY,
    CODE, /* a flag, type or kind: a small number with no order */
    REGION_ID,
    OFFSET, /* into the region that the field before names */
    HANDLE,
    PLACE_IN_LIST, /* of a module, a value or an object */
    POINTER,       /* as a region stores one */
    CHOICE         /* one of the harness's */
} role;

typedef struct field {
    uint16_t at, size;
    role role;
} field;

typedef struct fields {
    field items[48];
    size_t count;
} fields;

fields fields_of(const part *item);

/* By its name in the engine's table. Of a reference it sets the region, and one that it lacks is passed over. */
void set_record_field(part *record, const char *name, uint64_t value);
/* The same, such as "dst_" "shape" 2. `axis` is WRP_MAX_RANK for a field that is not one of four. */
void set_view_field(part *record, const char *side, const char *stem, size_t axis, uint64_t value);

/* Makes a record's tail as long as its fields say, and a launch's thread count that of its extents. */
void settle_record(part *record);

#endif
