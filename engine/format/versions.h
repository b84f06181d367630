/* Every version of the format, and how each differs from the others. design/file-format.md has the layouts. */
#ifndef WRP_FORMAT_VERSIONS_H
#define WRP_FORMAT_VERSIONS_H

#include "engine/ops/descriptor.h"

typedef enum wrp_launch_layout {
    WRP_LAUNCH_FULL,  /* 80 bytes, then arguments with relocations */
    WRP_LAUNCH_SHORT, /* 76 bytes, with nothing of lean kernels or clusters, and the same tail */
    WRP_LAUNCH_FLAT   /* 68 bytes, then arguments of one size; the kernels take fixed bounds */
} wrp_launch_layout;

/* What is false or zero here is as in Warp's format 15. */
struct wrp_format {
    uint32_t version;
    bool extended;          /* WRPX, whose versions count from 1 */
    const char *written_by; /* NULL if no release of Warp writes it */
    const char *loaded_by;  /* NULL if none loads it, or only the one that a file names */
    const char *unrecorded; /* work that its writer left out of a capture with no error */
    uint32_t last_opcode;   /* of those that Warp has */
    wrp_launch_layout launch;
    bool kernels_by_key;  /* one kernel is listed for each key, whatever its module */
    bool old_meshes;      /* its kernels read the mesh of 408 bytes */
    bool wide_extents;    /* a launch's go up to 2^32 - 1 */
    bool strict_segments; /* on the CPU, an empty or reversed segment is checked like any other */
    bool names_producer;  /* the metadata has the release, a count for each handle slot, and modules' recipes */
    bool has_additions;   /* the metadata has objects of every type, and ends in the lists of additions.h */
};

/* In ascending order, Warp's first. NULL past the last. */
const wrp_format *wrp_format_at(size_t index);
/* NULL for one that we do not read. */
const wrp_format *wrp_format_find(bool extended, uint32_t version);
wrp_status wrp_format_refuse(bool extended, uint32_t version, wrp_error *err);
const char *wrp_format_magic(bool extended);

/* For the since_wrpx of a field or an operation. */
static inline bool wrp_format_is_since(const wrp_format *format, uint32_t wrpx_version) {
    return !wrpx_version || (format->extended && format->version >= wrpx_version);
}
bool wrp_format_holds_op(const wrp_format *format, uint32_t opcode);
/* Whether the two are read in the same way, as 13 to 15 are. */
bool wrp_formats_are_alike(const wrp_format *a, const wrp_format *b);

/* What a program is saved as: format 15 if that keeps its meaning, or the later one that it came from, or else WRPX. */
const wrp_format *wrp_format_for(const wrp_program *program);
/* Why no format of Warp's will do, as a clause; NULL if one will. */
const char *wrp_why_beyond_warp(const wrp_program *program);

#endif
