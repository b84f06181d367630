/* Warp shows only the memory that a binding names, and none of its handles. So it is given a copy of a file that has a
 * binding for each region, and one more region that it fills with each mesh's handle. Nothing else differs. */
#ifndef ORACLE_MODES_EXPOSED_COPY_H
#define ORACLE_MODES_EXPOSED_COPY_H

#include "oracle/support/pool.h"
#include "wrp.h"

typedef struct exposed_region {
    uint64_t id, size;
    const char *binding;
} exposed_region;

typedef struct exposed_copy {
    const char *path;
    LIST(exposed_region) regions; /* the original's */
    exposed_region handles;       /* a u64 for each mesh, in the file's order */
} exposed_copy;

/* Inside a job. It goes beside FOLDER/graph.wrp, which is in format 15, and shares its modules. */
exposed_copy write_exposed_copy(pool *memory, const char *folder);

#endif
