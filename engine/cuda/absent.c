/* This takes the place of the whole folder in a build that has no CUDA toolkit. */
#include "engine/graph/backend.h"

const wrp_backend *const wrp_cuda_backend = NULL;
