#ifndef UNIT_WARP_HARNESS_H
#define UNIT_WARP_HARNESS_H

#include "conformance/unit/harness.h"

#include <stdlib.h>

/* After this, $WARP_FOR_TESTS is a Python that has Warp. `make test` does not get this far without one. */
static inline void skip_without_warp(void) {
    const char *python = getenv("WARP_FOR_TESTS");
    if (!python || !*python) tear_down(), cr_skip_test("Warp is not installed; run 'ci/setup warp'");
}

#endif
