#ifndef FUZZ_LOADER_VALIDATE_H
#define FUZZ_LOADER_VALIDATE_H

#include "fuzz/loader/run.h"

/* Does with an input what `wrp validate` and `wrp inspect` do, and reads its regions. */
void validate_input(const uint8_t *data, size_t size);

#endif
