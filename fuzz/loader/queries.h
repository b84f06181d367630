/* What a kernel might ask of a mesh, a BVH or a hash grid. */
#ifndef FUZZ_LOADER_QUERIES_H
#define FUZZ_LOADER_QUERIES_H

#include "wrp.h"

/* Walks all of it, and returns a digest of the answers. A mesh's indices must be valid. */
uint64_t query_object(const wrp_object *object);

#endif
