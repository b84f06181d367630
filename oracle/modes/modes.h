/* The ways to run a workload. Each is a job that writes a trace, by way of run_rounds. */
#ifndef ORACLE_MODES_MODES_H
#define ORACLE_MODES_MODES_H

#include "oracle/case/anchors.h"
#include "oracle/locate/probes.h"
#include "oracle/modes/trace.h"
#include "oracle/support/worker.h"

typedef struct mode_job {
    const char *scratch; /* shared by all workloads */
    const char *folder;  /* this workload's own */
    const char *source;
    const char *name;   /* NULL for a generated workload */
    const char *recipe; /* of a generated one: a file, or NULL for what the seed gives */
    uint64_t seed;      /* of that, or else of random contents */
    uint64_t options;   /* WRP_CASE_*, besides its own */
    const char *trace_path;
    const char *reference_path; /* of the reference's trace, which says what rounds Warp cannot be asked to run */
    platform on;
    uint8_t variant; /* of guards and poison */
    bool measures_coverage;
    probe_plan probes;
} mode_job;

/* Waiting for the disk would take most of a generated workload's time. */
static inline const wrp_save_options *save_options(const mode_job *job) {
    static const wrp_save_options no_sync = {sizeof no_sync, WRP_SAVE_NO_SYNC};
    return job->name ? NULL : &no_sync;
}

/* Each takes a mode_job. One that passes, or skips on the CPU, has freed all that it took. */
void run_reference(const void *input);
void run_eager(const void *input);
void run_replay(const void *input);
/* The two halves of a loaded mode. The second needs a process with addresses of its own. */
void run_save(const void *input);
void run_loaded(const void *input);
/* In place of the second, and in a fork of a process that has called warp_start. */
void run_in_warp(const void *input);

typedef enum mode_stage {
    STAGE_REFERENCE,
    STAGE_EAGER,
    STAGE_REPLAY,
    STAGE_SAVE,
    STAGE_LOAD,
    STAGE_COUNT
} mode_stage;

/* Runs one of those in the worker, or with none in a fork. The worker calls serve_stage. */
outcome run_stage(mode_stage stage, const mode_job *job, worker *in, pool *memory, unsigned timeout_seconds);
void serve_stage(void *message);

typedef struct export_job {
    mode_job mode;
    const trace *reference;
    const char *case_folder;
} export_job;

/* Takes an export_job, and writes no trace. It is a skip for a workload that a case cannot hold. */
void run_export(const void *input);

/* Compiles and loads the job's workload, or generates it. */
workload find_workload(pool *memory, const mode_job *job);

/* The descriptions that a job has made of its workload. A guarded block borrows its name from the first. */
typedef struct descriptions {
    pool memory;
    workload workload;
    LIST(wrp_case *) cases;
} descriptions;

/* Finds the job's workload, and describes it. */
const wrp_case *describe_first(descriptions *all, const mode_job *job);
const wrp_case *describe_again(descriptions *all);
void free_descriptions(descriptions *all);

/* A mode's memory and its step. */
typedef struct subject {
    void *state;
    const uint64_t *anchors;
    void (*put)(void *state, size_t block, const uint8_t *bytes);
    void (*get)(void *state, size_t block, uint8_t *bytes);
    wrp_status (*step)(void *state, int round, wrp_error *err);
    /* The reference alone. */
    block_doubts (*doubts)(void *state, pool *memory, size_t block);
    /* Optional: where a block lies in a graph. */
    piece_list (*pieces)(void *state, pool *memory, size_t block);
    /* Optional: a further look after each stage, given every block's contents. */
    void (*inspect)(void *state, const char *stage, uint8_t *const *contents);
} subject;

/* Gives each block but the temporaries the contents that it has before the capture. With no `anchors` yet, it leaves
 * out handles and pointers, so that the objects can be made from the rest. */
void put_first_contents(const wrp_case *t, const subject *mode);
/* Traces memory as it is, under the name `first_stage`, and then after each round. */
void run_rounds(const wrp_case *t, const subject *mode, const char *first_stage, const char *trace_path);

#endif
