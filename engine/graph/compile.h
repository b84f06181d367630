/* From a module's source to code that its device loads, by way of the cache. design/source-modules.md has the rules. */
#ifndef WRP_GRAPH_COMPILE_H
#define WRP_GRAPH_COMPILE_H

#include "engine/base/checked.h"
#include "engine/base/files.h"
#include "engine/graph/device.h"

/* `source` is clean text. The code is in the arena, and is followed by a zero byte. */
WRP_MUST_USE wrp_status wrp_compile(const wrp_device *device, wrp_bytes source, wrp_arena *arena, wrp_bytes *code,
                                    wrp_error *err);

/* ---- Between compile.c and the two compilers ---- */

#define WRP_SOURCE_NAME "source.c"

/* All that a compiler is given, and so all that the cache's key is made of. */
typedef struct wrp_compilation {
    wrp_named_bytes files[20];
    size_t file_count;
    const char *const *options; /* it ends in NULL */
    const char *compiler_path, *extension;
    const void *compiler;
    wrp_status (*run)(const struct wrp_compilation *job, wrp_arena *arena, wrp_bytes *code, wrp_error *err);
} wrp_compilation;

/* Each is given the source and wrp's headers, completes the job, and passes it to wrp_compilation_finish. */
WRP_MUST_USE wrp_status wrp_compile_with_cc(const wrp_device *device, wrp_compilation *job, wrp_arena *arena,
                                            wrp_bytes *code, wrp_error *err);
WRP_MUST_USE wrp_status wrp_compile_with_nvrtc(const wrp_device *device, wrp_compilation *job, wrp_arena *arena,
                                               wrp_bytes *code, wrp_error *err);
WRP_MUST_USE wrp_status wrp_compilation_finish(const wrp_device *device, const wrp_compilation *job, wrp_arena *arena,
                                               wrp_bytes *code, wrp_error *err);
/* Fails with the first error in the compiler's log. */
wrp_status wrp_compilation_refuse(const char *compiler, const char *log, wrp_error *err);

#endif
