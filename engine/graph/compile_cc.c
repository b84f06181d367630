/* The system's compiler makes an object, which is then linked and loaded as any other. */
#include "engine/base/embed.h"
#include "engine/base/tool.h"
#include "engine/graph/compile.h"

WRP_EMBED(wrp_assert_header, "engine/graph/embedded/cpu_assert.h")

#define OBJECT_NAME "source.o"

static wrp_status run(const wrp_compilation *job, wrp_arena *arena, wrp_bytes *code, wrp_error *err) {
    wrp_tool_result result;
    WRP_TRY(wrp_tool_run(job->compiler, arena, &result, err));
    *code = result.product;
    return code->data ? WRP_OK : wrp_compilation_refuse(job->options[0], result.log.data, err);
}

wrp_status wrp_compile_with_cc(const wrp_device *device, wrp_compilation *job, wrp_arena *arena, wrp_bytes *code,
                               wrp_error *err) {
    /* Kernels view one block as several types, and must round as they do on a GPU. */
    const char *argv[] = {device->compiler,
                          "-std=gnu11",
                          "-O2",
                          "-fPIC",
                          "-ffp-contract=off",
                          "-fno-strict-aliasing",
                          "-fno-math-errno",
                          "-Werror=implicit-function-declaration",
                          "-I.",
                          "-c",
                          WRP_SOURCE_NAME,
                          "-o",
                          OBJECT_NAME,
                          NULL};
    job->files[job->file_count++] = (wrp_named_bytes){"assert.h", wrp_assert_header()};
    wrp_tool_job tool = {
        argv,
        job->files,
        job->file_count,
        OBJECT_NAME,
        "to compile it",
        "install a C compiler, set WRP_CC, or run 'wrp link --compile' on the capture where there is one"};
    wrp_path program;
    WRP_TRY(wrp_tool_find(&tool, &program, err));
    job->options = argv;
    job->compiler = &tool;
    job->compiler_path = program.text;
    job->extension = ".o";
    job->run = run;
    return wrp_compilation_finish(device, job, arena, code, err);
}
