/* A case asks the driver one question, in a process of its own. It gets an open rig, and need not clean up. */
#ifndef WRP_MODEL_PROBE_H
#define WRP_MODEL_PROBE_H

#include "conformance/cuda-model/probe/rig.h"

#include <stdbool.h>

typedef enum case_weight {
    RELIED_ON,    /* the backend is wrong on a driver that answers otherwise */
    INFORMATIONAL /* the model guesses, or is harsher on purpose */
} case_weight;

typedef struct probe_case {
    const char *name;
    case_weight weight;
    void (*run)(int variant);
    int variant;
    const char *module_file; /* kernels.ptx if NULL */
} probe_case;

/* Each list ends in a case with no name. Those of the last may crash a driver, so they run alone at the end. */
extern const probe_case module_cases[], conditional_cases[], cub_cases[], capture_cases[], update_cases[],
    crashing_cases[];

/* From --cub, or else the driver's own path, as the model has the entry too. */
extern const char *cub_library;

/* Adds a part to the case's answer. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
void say_result(const char *what, CUresult result);

#endif
