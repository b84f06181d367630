/* The types section: each binding's element and shape, in the order of the metadata's list. */
#ifndef WRP_FORMAT_BINDING_TYPES_H
#define WRP_FORMAT_BINDING_TYPES_H

#include "engine/format/container.h"

/* The metadata must have been read. */
WRP_MUST_USE wrp_status wrp_binding_types_read(wrp_file *file, wrp_reader *section, wrp_error *err);
void wrp_binding_types_write(wrp_writer *out, const wrp_program *program);

#endif
