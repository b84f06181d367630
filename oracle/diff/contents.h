/* What regions hold: plain bytes, and in their handle slots, objects. */
#ifndef ORACLE_DIFF_CONTENTS_H
#define ORACLE_DIFF_CONTENTS_H

#include "oracle/diff/parts.h"

/* Gives each region its digest and its handles, and links it to their objects. */
WRP_MUST_USE wrp_status survey_contents(pool *memory, parted_file *parted, wrp_error *err);

enum {
    SAMPLE_SIZE = 16
};

/* Of the bytes that both sides have. */
typedef struct byte_difference {
    uint64_t count, compared;
    uint64_t first;
    uint8_t samples[2][SAMPLE_SIZE]; /* from `first` on */
    size_t sample_size;
} byte_difference;

/* Carries the comparison on over the next bytes. */
void compare_bytes(byte_difference *found, const uint8_t *a, const uint8_t *b, size_t size);
/* Of a region of the first file and its partner. Handles count as zeros. */
WRP_MUST_USE wrp_status compare_contents(const parted_file files[2], const part *region, byte_difference *found,
                                         wrp_error *err);

#endif
