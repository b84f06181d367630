/* Replays a saved graph against known answers: a folder with graph.wrp and case.json (see corpus/README.md). */
#ifndef ORACLE_VERIFY_H
#define ORACLE_VERIFY_H

#include "oracle/results.h"

typedef struct verify_settings {
    wrp_limits limits; /* its struct_size is not needed */
    unsigned timeout_seconds;
    bool on_model;        /* for a CUDA capture, in place of a GPU */
    bool compiles;        /* source modules; a capture that has any fails without it */
    const char *device;   /* "cpu" or "cuda"; NULL for the one that a case was captured on */
    bool gpu_is_optional; /* so that having none is a plain skip */
} verify_settings;

/* The loaded mode of the device that replays the case. */
const char *verify_mode(const verify_settings *settings, const char *folder);
/* A list of lines, each a list of rows. A capture is a skip if its modules are for another processor, or this machine
 * has no linker or no GPU. */
json_t *verify_case(const verify_settings *settings, const char *folder, const char *row);

/* What that is made of. */
outcome replay_case(pool *memory, const verify_settings *settings, const char *folder, const char *graph_folder);
json_t *capture_line(const verify_settings *settings, const char *folder, const char *row, outcome replayed);

typedef LIST(const char *) folder_list;

/* Every folder at or below `root` that holds a case.json or a graph.wrp, in order. */
folder_list find_cases(pool *memory, const char *root);

#endif
