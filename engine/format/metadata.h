/* The metadata section: modules, kernels, bindings and objects. */
#ifndef WRP_FORMAT_METADATA_H
#define WRP_FORMAT_METADATA_H

#include "engine/format/container.h"

/* The regions must have been read. */
WRP_MUST_USE wrp_status wrp_metadata_read(wrp_file *file, wrp_reader *section, wrp_error *err);
void wrp_metadata_write(wrp_writer *out, const wrp_program *program, const wrp_format *format);

/* A count and that many bytes, which must make a name. */
WRP_MUST_USE wrp_status wrp_text_read(wrp_file *file, wrp_reader *in, const char *what, const char **out,
                                      wrp_error *err);
void wrp_text_write(wrp_writer *out, const char *text);

#endif
