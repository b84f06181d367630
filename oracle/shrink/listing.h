/* A workload as C again. */
#ifndef ORACLE_SHRINK_LISTING_H
#define ORACLE_SHRINK_LISTING_H

#include "oracle/case/case.h"

/* Its statements, one to a line, with its blocks' names as variables. */
const char *list_work(pool *memory, const wrp_case *t);
/* The calls that say how the modes drive it. */
const char *list_options(pool *memory, const wrp_case *t);
/* A file for `wrp check` is this, and then workloads. It names the generator's kernels as files beside it. */
extern const char listing_preamble[];
const char *list_workload(pool *memory, const wrp_case *t, const char *name);
/* Inside a job: a run's generated workloads as generated.c, with their kernels, in a folder that has no such file. */
void write_generated_workloads(const char *folder, uint64_t seed, uint64_t count);

/* ---- For those ---- */

void print_view(FILE *text, const wrp_case *t, const wrp_view *view);
void print_object(FILE *text, const wrp_object *object);
void print_argument(FILE *text, const wrp_case *t, const wrp_arg *arg);
void print_type(FILE *text, wrp_type type);
void print_statements(FILE *text, const wrp_case *t);

#endif
