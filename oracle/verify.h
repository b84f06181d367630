/* Replays a saved graph against known answers: a folder with graph.wrp and case.json (see corpus/README.md). */
#ifndef ORACLE_VERIFY_H
#define ORACLE_VERIFY_H

#include "oracle/results.h"

typedef struct verify_settings {
    uint64_t loop_turns;
    unsigned timeout_seconds;
    bool on_model;        /* for a CUDA capture, in place of a GPU */
    bool gpu_is_optional; /* so that having none is a plain skip */
} verify_settings;

/* The loaded mode of the device that the case was captured on. */
const char *verify_mode(const verify_settings *settings, const char *folder);
/* The mode in which the case wants its workload run, or NULL if it has none. */
const char *workload_mode(const char *folder);
/* A list of rows for the case's capture, and one for its workload, as far as it has them. The first is a skip if the
 * modules are for another processor, or this machine has no linker or no GPU. */
json_t *verify_case(const verify_settings *settings, const char *folder, const char *row);

typedef LIST(const char *) folder_list;

/* Every folder at or below `root` that holds a case.json or a graph.wrp, in order. */
folder_list find_cases(pool *memory, const char *root);

#endif
