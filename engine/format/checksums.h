/* The checksums section: a digest of every other part of the file, of each module, and of itself. */
#ifndef WRP_FORMAT_CHECKSUMS_H
#define WRP_FORMAT_CHECKSUMS_H

#include "engine/format/container.h"

/* Checks every part but the memory section, which may be so large that a limit should refuse it first. None of these
 * does anything for a file without checksums. */
WRP_MUST_USE wrp_status wrp_checksums_read(wrp_file *file, const wrp_container *container, wrp_error *err);
WRP_MUST_USE wrp_status wrp_checksums_check_memory(const wrp_file *file, const wrp_container *container,
                                                   wrp_error *err);
/* Once the metadata is read, and then for each module. */
WRP_MUST_USE wrp_status wrp_checksums_check_module_count(const wrp_file *file, const wrp_container *container,
                                                         wrp_error *err);
WRP_MUST_USE wrp_status wrp_checksums_check_module(const wrp_file *file, size_t index, wrp_digest found,
                                                   wrp_error *err);

uint64_t wrp_checksums_section_size(const wrp_program *program);
/* `container` is what wrp_container_write gave, and `sections` has the digests of all sections before this one. */
void wrp_checksums_write(wrp_writer *out, const wrp_program *program, wrp_bytes container,
                         const wrp_digest sections[WRP_SECTION_CHECKSUMS]);

#endif
