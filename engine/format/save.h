#ifndef WRP_FORMAT_SAVE_H
#define WRP_FORMAT_SAVE_H

#include "engine/format/regions.h"

/* Writes the modules under names of their own and then replaces the .wrp file, so that one rename is the commit. */
WRP_MUST_USE wrp_status wrp_program_save(const wrp_program *program, wrp_contents contents, const char *path,
                                         uint64_t flags, wrp_error *err);

#endif
