/* What an input decides about its own run. It does so in the header's reserved bytes, which no loader reads, so every
 * input is a .wrp file and every .wrp file an input. All zero is an ordinary run. */
#ifndef FUZZ_LOADER_CHOICES_H
#define FUZZ_LOADER_CHOICES_H

#include "fuzz/loader/wire.h"

typedef enum step {
    STEP_OPEN,
    STEP_READ,
    STEP_LOAD,
    STEP_LAUNCH,
    STEP_SAVE,
    STEP_LINK,
    STEP_REOPEN,
    STEP_RACES,
    STEP_BINDINGS,
    STEP_CHILD,
    STEPS
} step;

typedef struct choices {
    /* The call that fails, counted from 1, within `failing_step`. */
    uint8_t failing_allocation, failing_io, failing_step;
    uint8_t failures_persist; /* if odd, so does every later one in that step */
    uint8_t module_flaw, linked_copy;
    uint8_t signature_words; /* of what the module says of the first kernel's parameters */
    uint8_t misuse;          /* a wrong call to make */
    uint8_t path_form, disk_accident;
    /* Limits, if not 0. The last two count units of 16 bytes. */
    uint8_t loop_turns, nesting, operations, name_bytes, handles, region_units, module_units;
    uint8_t saves_unloaded; /* bit N: save number N is of the file, and not of a graph loaded from it */
    uint8_t source_form;    /* of the modules that are source */
    uint8_t order;          /* of the streams, in the launch that is compared with the first */
} choices;

_Static_assert(sizeof(choices) <= HEADER_SIZE - HEADER_RESERVED_AT, "the reserved bytes hold the choices");

static inline choices choices_of(cursor input) {
    choices chosen = {0};
    if (input.size >= HEADER_SIZE) memcpy(&chosen, input.data + HEADER_RESERVED_AT, sizeof chosen);
    return chosen;
}

#endif
