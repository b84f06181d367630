/* Compiles a workload's file, inside a job. Products go to a scratch folder, and are made once,
 * however many processes ask. */
#ifndef ORACLE_CASE_TOOLCHAIN_H
#define ORACLE_CASE_TOOLCHAIN_H

#include "oracle/case/case.h"

typedef enum product {
    MODULE_OBJECT,  /* its kernels, for the engine */
    MODULE_LIBRARY, /* the same as a shared library */
    WHOLE_LIBRARY   /* its workloads, and its kernels for the reference model */
} product;

/* Where it is, once made. */
const char *product_path(pool *memory, const char *scratch, const char *source, product kind);
/* Makes it unless it is there, and returns its path. */
const char *compile(pool *memory, const char *scratch, const char *source, product kind);
/* The WHOLE_LIBRARY, for dlsym. */
void *open_library(pool *memory, const char *scratch, const char *source);

typedef LIST(workload) workload_list;

/* In the order of the file. Those of an earlier call are gone. */
workload_list load_workloads(pool *memory, const char *scratch, const char *source);

/* Writes the file unless it is there, and returns its path. */
const char *provide_file(pool *memory, const char *folder, const char *name, wrp_bytes text);
const char *c_compiler(void);

enum {
    HEADER_COUNT = 4
};
wrp_named_bytes workload_header(size_t index);

/* ---- Shared with the CUDA toolchain ---- */

/* Waits until no other process is making it. Close the descriptor to let them. */
int lock_product(pool *memory, const char *path);
/* Puts wrp_workload.h, and the headers that it includes, in the folder. */
void provide_headers(pool *memory, const char *scratch);
/* The path of a source's products, up to their suffix. Two sources of one name get two. */
const char *product_stem(pool *memory, const char *scratch, const char *source);

typedef struct tool_result {
    bool started;
    const char *complaint; /* what it printed, or why it did not start; NULL if it succeeded */
} tool_result;

/* Runs a program in `folder`, or for NULL in ours. */
tool_result run_tool(pool *memory, const char *scratch, const char *folder, const char *const *argv);

#endif
