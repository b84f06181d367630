/* Stand-ins for the modules that an input lists, and their sources. They define its kernels' symbols, and hold no code.
 */
#ifndef FUZZ_LOADER_MODULES_H
#define FUZZ_LOADER_MODULES_H

#include "fuzz/loader/wire.h"

/* It lasts until the next call. */
typedef struct stand_ins {
    const wrp_named_bytes *files;
    size_t count;
    wrp_bytes code;   /* of each module that is not source */
    uint32_t sources; /* bit N: module N is */
} stand_ins;

/* For any bytes. They are of the kind that the first one's name says. The input's choices may give them a flaw, and add
 * a copy that was linked ahead. */
stand_ins stand_ins_for(cursor input);
/* What the checksum of a module is made from. */
wrp_bytes checked_bytes(const stand_ins *modules, size_t index);
/* What linking the last input's module would give. */
wrp_bytes stand_in_library(void);

#endif
