/* A capture that has been read and validated, and the steps that do so. design/file-format.md has the layout. */
#ifndef WRP_FORMAT_FILE_H
#define WRP_FORMAT_FILE_H

#include "engine/base/files.h"
#include "engine/base/reader.h"
#include "engine/base/refcount.h"
#include "engine/format/versions.h"
#include "engine/ops/ordering.h"

/* All zero for a file without them. */
typedef struct wrp_checksums {
    const wrp_digest *of_parts, *of_modules;
    size_t module_count;
} wrp_checksums;

struct wrp_file {
    wrp_refcount references;
    wrp_arena arena; /* what the program does not need: the path, the modules' code, the warnings */
    wrp_source source;
    const wrp_format *format;
    wrp_checksums checksums;
    wrp_program program;
    const wrp_link *links;
    wrp_map object_by_handle, kernel_by_bare_key;
    uint64_t bytes_to_load; /* of regions, trees and scratch */
    uint64_t scratch_size;  /* the most that one operation needs */
    uint64_t module_bytes;
    size_t private_sections;
    WRP_LIST(const char *) warnings;
};

/* What an open may leave out. */
enum {
    WRP_WITHOUT_LINKED = 1,    /* looking at what was linked ahead of time */
    WRP_WITHOUT_SUSPICIONS = 2 /* the warnings that take a search, unless the description has on_warning */
};

WRP_MUST_USE wrp_status wrp_file_open_without(const wrp_file_desc *desc, unsigned left_out, wrp_file **out,
                                              wrp_error *err);

WRP_PRINTF(3) WRP_MUST_USE wrp_status wrp_file_warn(wrp_file *file, wrp_error *err, const char *format, ...);
/* With the operation's place in front. */
WRP_PRINTF(4)
WRP_MUST_USE wrp_status wrp_file_warn_at(wrp_file *file, const wrp_op *op, wrp_error *err, const char *format, ...);

/* Turns a region id from the file into an index; -1 is WRP_NO_REGION. */
WRP_MUST_USE wrp_status wrp_file_region(const wrp_file *file, uint32_t id, const char *what, int32_t *index,
                                        wrp_error *err);

/* Adds to bytes_to_load, within the limit. */
WRP_MUST_USE wrp_status wrp_file_charge(wrp_file *file, uint64_t size, wrp_error *err);

/* The span is inside its region. One without contents gives zeros. It fits a wrp_contents. */
WRP_MUST_USE wrp_status wrp_file_contents(void *file, wrp_ref start, void *data, size_t size, wrp_error *err);

/* NAME.wrp and NAME_modules, from a path with or without ".wrp". */
typedef struct wrp_capture_paths {
    wrp_path file, modules;
} wrp_capture_paths;

WRP_MUST_USE wrp_status wrp_capture_paths_from(wrp_capture_paths *paths, const char *path, wrp_error *err);

#endif
