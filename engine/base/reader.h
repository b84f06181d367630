/* Reads little-endian values from a slice of a file. Past the end it gives zeros and remembers, so that a run of reads
 * needs one check, before the values are used. */
#ifndef WRP_BASE_READER_H
#define WRP_BASE_READER_H

#include "engine/base/error.h"

typedef struct wrp_reader {
    const uint8_t *data;
    size_t size, at;
    uint64_t origin; /* where data[0] is in the file */
    bool overrun;
} wrp_reader;

static inline size_t wrp_reader_left(const wrp_reader *reader) {
    return reader->size - reader->at;
}

static inline uint64_t wrp_reader_position(const wrp_reader *reader) {
    return reader->origin + reader->at;
}

/* Empty past the end. */
wrp_bytes wrp_read_bytes(wrp_reader *reader, uint64_t size);
/* Takes the next bytes as a reader that cannot see outside them. */
wrp_reader wrp_read_slice(wrp_reader *reader, uint64_t size);
uint8_t wrp_read_u8(wrp_reader *reader);
uint16_t wrp_read_u16(wrp_reader *reader);
uint32_t wrp_read_u32(wrp_reader *reader);
uint64_t wrp_read_u64(wrp_reader *reader);

WRP_MUST_USE wrp_status wrp_reader_check(const wrp_reader *reader, const char *what, wrp_error *err);
/* Call it before allocating for `count` entries of at least `entry_size` bytes. */
WRP_MUST_USE wrp_status wrp_reader_expect(const wrp_reader *reader, uint64_t count, uint64_t entry_size,
                                          const char *what, wrp_error *err);

#endif
