/* Turns a preprocessed workload file into CUDA C++ that holds its kernels, what they reach, and none of its host code.
 * The result includes only the C library's headers, and means what the C means or does not compile. */
#ifndef ORACLE_TRANSLATE_DEVICE_SOURCE_H
#define ORACLE_TRANSLATE_DEVICE_SOURCE_H

#include "oracle/support/pool.h"

/* What to preprocess for a source, given its absolute path. NULL if no #include can name that path. */
const char *device_source_wrapper(pool *memory, const char *source);
/* Takes the preprocessor's output, with its line markers. Our own headers must be the only ones with relative paths. */
const char *device_source(pool *memory, const char *preprocessed);

#endif
