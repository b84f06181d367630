/* Values and failures, in words. */
#ifndef ORACLE_SUPPORT_TEXT_H
#define ORACLE_SUPPORT_TEXT_H

#include "oracle/support/escape.h"
#include "wrp.h"

#define ILLEGAL_INSTRUCTION_ADVICE                                                                                     \
    "a kernel used an instruction that this processor lacks, so its module was probably built for another processor. " \
    "Capture again with wp.config.cpu_compiler_flags = \"\", which is Warp's generic target, or compile C kernels "    \
    "without -march=native. A kernel that reaches a trap ends in the same way"

/* One scalar, exactly: "1.5 (0x3fc00000)". */
char *scalar_text(pool *memory, wrp_type type, const void *scalar);

enum {
    MAP_CELLS = 256
};

typedef struct scalar_difference {
    wrp_type type;
    size_t first_byte; /* of the first scalar that differs */
    size_t differing, scalar_count;
    /* A character for each run of `per_cell` scalars: '.' if none differs, '#' if all do, or else their tenths. */
    size_t per_cell;
    char map[MAP_CELLS + 1];
} scalar_difference;

/* Bytes whose entry in `unspecified` is not 0 do not count; it may be NULL. */
scalar_difference find_difference(wrp_type type, const uint8_t *want, const uint8_t *got, const uint8_t *unspecified,
                                  size_t size);
/* NULL if the two are equal, and otherwise the first difference and how many there are. */
char *describe_difference(pool *memory, wrp_type type, const uint8_t *want, const uint8_t *got,
                          const uint8_t *unspecified, size_t size);

#endif
