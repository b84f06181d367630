/* Stand-ins for the modules that an input lists, and their sources. They define its kernels' symbols, and hold no code.
 */
#ifndef FUZZ_LOADER_MODULES_H
#define FUZZ_LOADER_MODULES_H

#include "fuzz/loader/wire.h"

/* `code` is what the checksum of each of the input's modules is made from. Both last until the next call. */
typedef struct stand_ins {
    const wrp_named_bytes *files;
    size_t count;
    wrp_bytes code;
} stand_ins;

/* For any bytes. They are of the kind that the first one's name says. The input's choices may give them a flaw, and add
 * a copy that was linked ahead. */
stand_ins stand_ins_for(cursor input);
/* What linking the last input's module would give. */
wrp_bytes stand_in_library(void);

#endif
