/* The header and the section table. */
#ifndef WRP_FORMAT_CONTAINER_H
#define WRP_FORMAT_CONTAINER_H

#include "engine/base/writer.h"
#include "engine/format/file.h"

typedef enum wrp_section_kind {
    /* In the order that they are written. Warp has the first three, and ignores the others. */
    WRP_SECTION_METADATA,
    WRP_SECTION_MEMORY,
    WRP_SECTION_OPERATIONS,
    WRP_SECTION_TYPES,
    WRP_SECTION_CHECKSUMS,
    WRP_SECTION_KINDS,
    /* The other parts of a file. */
    WRP_SECTION_PRIVATE = WRP_SECTION_KINDS,
    WRP_SECTION_HEADER,
    WRP_SECTION_TABLE
} wrp_section_kind;

enum {
    WRP_HEADER_SIZE = 64,
    WRP_MOST_SECTIONS = 256
};

typedef struct wrp_section {
    uint64_t offset, size;
    wrp_section_kind kind;
} wrp_section;

/* Every part lies within the file, and apart from the others. */
typedef struct wrp_container {
    wrp_section parts[2 + WRP_MOST_SECTIONS]; /* the header, the table, and then what that lists */
    size_t part_count;
    const wrp_section *of[WRP_SECTION_KINDS]; /* NULL for one of ours that is not there */
} wrp_container;

/* Sets the file's format and its program's target. */
WRP_MUST_USE wrp_status wrp_container_read(wrp_file *file, wrp_container *container, wrp_error *err);
/* Such as "the metadata section". */
const char *wrp_section_name(wrp_section_kind kind);

/* Our own sections start with their version, and none is newer than this. */
enum {
    WRP_SECTION_VERSION = 1
};
WRP_MUST_USE wrp_status wrp_section_version_read(wrp_reader *section, wrp_section_kind kind, wrp_error *err);

/* The header and the table, for sections of these sizes that follow at once, in order. */
void wrp_container_write(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                         const uint64_t sizes[WRP_SECTION_KINDS]);

#endif
