#ifndef WRP_CUDA_OBJECTS_H
#define WRP_CUDA_OBJECTS_H

#include "engine/graph/object.h"

/* It takes the GPU's lock itself. All that it builds is one allocation, which starts at the handle. */
WRP_MUST_USE wrp_status wrp_cuda_build_object(wrp_object *object, wrp_bytes state, wrp_stream *stream, wrp_error *err);

#endif
