/* Reads the case.json of a case (see corpus/README.md), and the arrays that it names. */
#ifndef ORACLE_CASE_JSON_H
#define ORACLE_CASE_JSON_H

#include "oracle/case/case.h"
#include "oracle/support/npy.h"

#include <jansson.h>

/* NULL on failure, with why. */
json_t *load_case(pool *memory, const char *folder, const char **why);

typedef struct round_plan {
    json_t *set, *expect, *ignore; /* file names by binding, or NULL */
    json_int_t launches;
    case_tolerance tolerance;
} round_plan;

typedef LIST(round_plan) round_list;

/* Inside a job, which they fail if the file is wrong: */
round_list read_rounds(pool *memory, const char *folder);
npy_array read_case_array(pool *memory, const char *folder, const char *name);

#endif
