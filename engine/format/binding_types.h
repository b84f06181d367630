/* The types section: each binding's element and shape, in the order of the metadata's list. */
#ifndef WRP_FORMAT_BINDING_TYPES_H
#define WRP_FORMAT_BINDING_TYPES_H

#include "engine/format/container.h"

/* The metadata must have been read. */
WRP_MUST_USE wrp_status wrp_binding_types_read(wrp_file *file, wrp_reader *section, wrp_error *err);
void wrp_binding_types_write(wrp_writer *out, const wrp_program *program);

/* Those that the metadata lists in Warp's way, which this section has an entry for. */
uint32_t wrp_region_binding_count(const wrp_program *program);

enum {
    WRP_ARRAY_TYPE_SIZE = 8 + 8 * WRP_MAX_RANK
};

/* One entry. `size` is that of its elements, and 0 if it has no type. */
WRP_MUST_USE wrp_status wrp_array_type_read(wrp_reader *in, wrp_array_type *array, uint64_t *size, wrp_error *err);
void wrp_array_type_write(wrp_writer *out, const wrp_array_type *array);

#endif
