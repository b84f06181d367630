/* Stand-ins for the modules that an input lists. They define its kernels' symbols, and hold no code. */
#ifndef FUZZ_LOADER_MODULES_H
#define FUZZ_LOADER_MODULES_H

#include "fuzz/loader/wire.h"

/* All of the input's modules have the one `code`. Both last until the next call. */
typedef struct stand_ins {
    const wrp_named_bytes *files;
    size_t count;
    wrp_bytes code;
} stand_ins;

/* For any bytes. The input's choices may make them faulty or unusual. */
stand_ins stand_ins_for(cursor input);

#endif
