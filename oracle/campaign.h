/* A whole run of the oracle: files' workloads, saved cases and generated workloads, on all cores. */
#ifndef ORACLE_CAMPAIGN_H
#define ORACLE_CAMPAIGN_H

#include "oracle/check.h"
#include "oracle/verify.h"

typedef struct named_case {
    const char *folder, *row;
} named_case;

typedef struct campaign {
    LIST(const char *) sources;
    LIST(named_case) cases;
    uint64_t generated_count;
    uint64_t seed;
    const char *only;            /* a pattern for the names of rows, or NULL */
    uint64_t shard, shard_count; /* it takes each workload whose place in the whole run leaves this remainder */

    check_settings settings;
    verify_settings verifying;
    platform on; /* but for its kind */
    unsigned timeout_seconds, generated_timeout_seconds;
    unsigned lane_count;
    bool reuse_processes; /* in the modes of CUDA and its model, since a context is slow to make */
    bool fail_fast;
    bool covers_files; /* generated workloads always have their coverage measured */
    uint64_t most_shrunk;
    const char *failures_folder;
    const char *scratch;       /* needed only for sources and generated workloads */
    const char *quick_scratch; /* for the traces and captures of generated workloads */
} campaign;

void run_campaign(const campaign *plan, results *all);

#endif
