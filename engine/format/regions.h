/* The memory section. Contents move between a file and a device piece by piece, and are never held here. */
#ifndef WRP_FORMAT_REGIONS_H
#define WRP_FORMAT_REGIONS_H

#include "engine/format/container.h"

enum {
    WRP_PIECE_SIZE = 256 << 10
};

/* Of a piece that will do for all of the program's regions. */
size_t wrp_regions_piece_size(const wrp_program *program);

WRP_MUST_USE wrp_status wrp_regions_read(wrp_file *file, wrp_section section, wrp_error *err);

uint64_t wrp_regions_section_size(const wrp_program *program);
WRP_MUST_USE wrp_status wrp_regions_write(wrp_sink *sink, const wrp_program *program, wrp_contents contents,
                                          wrp_error *err);

#endif
