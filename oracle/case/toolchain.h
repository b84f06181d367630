/* Compiles a workload's file, inside a job. Products go to a scratch folder, and are made once. */
#ifndef ORACLE_CASE_TOOLCHAIN_H
#define ORACLE_CASE_TOOLCHAIN_H

#include "oracle/case/case.h"

typedef enum product {
    MODULE_OBJECT,  /* its kernels, for the engine */
    MODULE_LIBRARY, /* the same as a shared library */
    WHOLE_LIBRARY   /* its workloads, and its kernels for the reference model */
} product;

/* Returns the product's path. */
const char *compile(pool *memory, const char *scratch, const char *source, product kind);
/* The WHOLE_LIBRARY, for dlsym. */
void *open_library(pool *memory, const char *scratch, const char *source);

typedef LIST(workload) workload_list;

/* In the order of the file. Call it once in a process. */
workload_list load_workloads(pool *memory, const char *scratch, const char *source);

#endif
