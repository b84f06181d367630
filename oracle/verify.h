/* Replays a saved graph against known answers: a folder with graph.wrp and case.json (see corpus/README.md). */
#ifndef ORACLE_VERIFY_H
#define ORACLE_VERIFY_H

#include "oracle/results.h"

#define VERIFY_MODE "cpu-loaded"

typedef struct verify_settings {
    uint64_t loop_turns;
    unsigned timeout_seconds;
} verify_settings;

/* Adds and prints one row. It is a skip if the modules are for another processor, or this machine has no linker. */
void verify_case(const verify_settings *settings, const char *folder, const char *row, results *all);

typedef LIST(const char *) folder_list;

/* Every folder at or below `root` that holds a case.json or a graph.wrp, in order. */
folder_list find_cases(pool *memory, const char *root);

#endif
