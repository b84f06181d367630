/* Reading a file or memory at offsets, and replacing a file atomically. */
#ifndef WRP_BASE_FILES_H
#define WRP_BASE_FILES_H

#include "engine/base/digest.h"
#include "engine/base/memory.h"

#include <limits.h>
#include <stdio.h>

typedef struct wrp_path {
    char text[PATH_MAX];
} wrp_path;

WRP_PRINTF(3) WRP_MUST_USE wrp_status wrp_path_format(wrp_path *path, wrp_error *err, const char *format, ...);

/* Bytes are read on demand, so that a large capture is never in memory twice. All zero is an empty source. */
typedef struct wrp_source {
    const char *path; /* NULL for memory; borrowed */
    int descriptor;
    const uint8_t *memory;
    uint64_t size;
} wrp_source;

/* WRP_NOT_FOUND if there is no such file. */
WRP_MUST_USE wrp_status wrp_source_open(wrp_source *source, const char *path, wrp_error *err);
/* The span is known to be inside the source. */
WRP_MUST_USE wrp_status wrp_source_read(const wrp_source *source, uint64_t offset, void *data, size_t size,
                                        wrp_error *err);
void wrp_source_close(wrp_source *source);

/* Serves many small reads that follow each other with few system calls. Set `source`, and zero `size`. */
typedef struct wrp_window {
    const wrp_source *source;
    uint64_t offset, size;
    uint8_t bytes[8 << 10];
} wrp_window;

WRP_MUST_USE wrp_status wrp_window_read(wrp_window *window, uint64_t offset, void *data, size_t size, wrp_error *err);

/* The contents are followed by a zero byte. */
WRP_MUST_USE wrp_status wrp_source_read_all(const wrp_source *source, wrp_arena *arena, wrp_bytes *out, wrp_error *err);
WRP_MUST_USE wrp_status wrp_read_file(const char *path, wrp_arena *arena, wrp_bytes *out, wrp_error *err);

/* Gathers a file under a temporary name, and gives it its real one only once all of it is on the disk, or with
 * WRP_SAVE_NO_SYNC, written. */
typedef struct wrp_sink {
    wrp_digester written; /* its user may start it again */
    const char *path;
    wrp_path temporary;
    FILE *stream;
    bool syncs;
} wrp_sink;

WRP_MUST_USE wrp_status wrp_sink_open(wrp_sink *sink, const char *path, uint64_t save_flags, wrp_error *err);
WRP_MUST_USE wrp_status wrp_sink_write(wrp_sink *sink, const void *data, size_t size, wrp_error *err);
/* Commits if `status` is WRP_OK, and otherwise discards and returns it. */
WRP_MUST_USE wrp_status wrp_sink_close(wrp_sink *sink, wrp_status status, wrp_error *err);

WRP_MUST_USE wrp_status wrp_write_file(const char *path, wrp_bytes contents, uint64_t save_flags, wrp_error *err);

#endif
