/* Builds little-endian bytes in memory. When memory runs out it remembers, so that a run of writes needs one check. */
#ifndef WRP_BASE_WRITER_H
#define WRP_BASE_WRITER_H

#include "engine/base/memory.h"

typedef struct wrp_writer {
    const wrp_allocator *allocator;
    WRP_LIST(uint8_t) bytes;
    bool failed;
} wrp_writer;

void wrp_put_bytes(wrp_writer *writer, const void *data, size_t size);
void wrp_put_zeros(wrp_writer *writer, size_t size);
/* The low `size` bytes of the value. */
void wrp_put_integer(wrp_writer *writer, uint64_t value, size_t size);
/* Overwrites bytes that were already put. */
void wrp_put_at(wrp_writer *writer, size_t at, const void *data, size_t size);

WRP_MUST_USE wrp_status wrp_writer_check(const wrp_writer *writer, const char *what, wrp_error *err);
void wrp_writer_deinit(wrp_writer *writer);

#endif
