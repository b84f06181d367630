/* The folder where the generator's kernels stay compiled from one run to the next. */
#ifndef ORACLE_GENERATE_CACHE_H
#define ORACLE_GENERATE_CACHE_H

#include "oracle/support/pool.h"

/* It is in the user's cache, and named after all that the products depend on. It is `scratch` if there is no cache that
 * only the user can write to. */
const char *kernel_folder(pool *memory, const char *scratch);

/* Keeps other runs out of it, and removes each file that is not as it was sealed: a damaged module would look like a
 * fault of the engine. Returns a lock for the second, which seals what is there then. */
int unseal_kernel_folder(const char *folder);
void seal_kernel_folder(const char *folder, int lock);

#endif
