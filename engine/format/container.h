/* The header and the section table. */
#ifndef WRP_FORMAT_CONTAINER_H
#define WRP_FORMAT_CONTAINER_H

#include "engine/base/writer.h"
#include "engine/format/file.h"

/* A section's type in a file is this plus 1. */
enum {
    WRP_SECTION_METADATA,
    WRP_SECTION_MEMORY,
    WRP_SECTION_OPERATIONS,
    WRP_SECTION_KINDS
};

typedef struct wrp_section {
    uint64_t offset, size;
} wrp_section;

/* Sets the file's format and its program's target. A section that is not there comes back empty. */
WRP_MUST_USE wrp_status wrp_container_read(wrp_file *file, wrp_section sections[WRP_SECTION_KINDS], wrp_error *err);

/* The oldest format that keeps the program's meaning. */
wrp_format wrp_format_for(const wrp_program *program);
const char *wrp_format_magic(wrp_format format);

/* For sections of these sizes that follow at once, in order. */
void wrp_container_write(wrp_writer *out, const wrp_program *program, const uint64_t sizes[WRP_SECTION_KINDS]);

#endif
