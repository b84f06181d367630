/* Compiles what a campaign needs before it starts, so that a short --timeout is about the workload. */
#ifndef ORACLE_PREPARE_H
#define ORACLE_PREPARE_H

#include "oracle/campaign.h"

/* Each file has one for each of its workloads. If it has none to give, it has one with no name and that failure. */
typedef struct listed_workload {
    const char *source, *name;
    outcome failure;
} listed_workload;

typedef LIST(listed_workload) workload_names;

WRP_MUST_USE bool list_sources(pool *memory, const campaign *plan, workload_names *found);
/* A failure is remembered, and shows in each mode that needs the module. */
WRP_MUST_USE bool compile_sources_for_cuda(const campaign *plan, const workload_names *chosen);
/* Into `folder`. Passes, or says why the CPU's cannot be made. */
outcome compile_generator(pool *memory, const campaign *plan, const char *folder);

#endif
