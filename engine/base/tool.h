/* Runs a program of the toolchain on files in a temporary folder, which is gone afterwards. */
#ifndef WRP_BASE_TOOL_H
#define WRP_BASE_TOOL_H

#include "engine/base/files.h"

typedef struct wrp_tool_job {
    const char *const *argv; /* it runs in the folder; the first is as a shell would take it, and there are under 32 */
    const wrp_named_bytes *inputs;
    size_t input_count;
    const char *product;          /* the name of the file that it makes */
    const char *purpose, *remedy; /* for the message if it cannot start */
} wrp_tool_job;

/* Both are followed by a zero byte. */
typedef struct wrp_tool_result {
    wrp_bytes product; /* NULL data if the tool failed */
    wrp_bytes log;     /* what it then printed */
} wrp_tool_result;

/* The absolute path of its program, or WRP_UNAVAILABLE. */
WRP_MUST_USE wrp_status wrp_tool_find(const wrp_tool_job *job, wrp_path *path, wrp_error *err);
/* A tool that ran and failed is WRP_OK, and one that could not start is WRP_UNAVAILABLE. */
WRP_MUST_USE wrp_status wrp_tool_run(const wrp_tool_job *job, wrp_arena *arena, wrp_tool_result *result,
                                     wrp_error *err);

#endif
