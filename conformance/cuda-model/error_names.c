/* Names for the results that the model gives. */
#include "conformance/cuda-model/model.h"

#define NAMED(code, text) \
    { CUDA_ERROR_##code, "CUDA_ERROR_" #code, text }

static const struct {
    CUresult code;
    const char *name, *text;
} results[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "it worked"},
    NAMED(INVALID_VALUE, "an argument is wrong"),
    NAMED(OUT_OF_MEMORY, "out of memory"),
    NAMED(NOT_INITIALIZED, "cuInit has not succeeded"),
    NAMED(NO_DEVICE, "there is no device"),
    NAMED(INVALID_DEVICE, "there is no such device"),
    NAMED(INVALID_IMAGE, "the image is not a module"),
    NAMED(INVALID_CONTEXT, "no context, or the wrong one"),
    NAMED(NO_BINARY_FOR_GPU, "the image has no code for this device"),
    NAMED(INVALID_PTX, "the PTX does not compile"),
    NAMED(UNSUPPORTED_PTX_VERSION, "the PTX is newer than the driver"),
    NAMED(INVALID_HANDLE, "a handle is wrong"),
    NAMED(ILLEGAL_STATE, "the call does not suit the state"),
    NAMED(NOT_FOUND, "there is no such name"),
    NAMED(NOT_READY, "work is still queued"),
    NAMED(CONTEXT_IS_DESTROYED, "the context was released"),
    NAMED(NOT_SUPPORTED, "it is not supported"),
    NAMED(STREAM_CAPTURE_UNSUPPORTED, "not allowed during a capture"),
    NAMED(STREAM_CAPTURE_INVALIDATED, "the capture has already failed"),
    NAMED(STREAM_CAPTURE_MERGE, "two captures would merge"),
    NAMED(STREAM_CAPTURE_UNMATCHED, "the capture began on another stream"),
    NAMED(STREAM_CAPTURE_UNJOINED, "a fork was not joined"),
    NAMED(STREAM_CAPTURE_ISOLATION, "a dependency would cross the capture's edge"),
    NAMED(STREAM_CAPTURE_IMPLICIT, "the legacy stream would depend on a capture"),
    NAMED(CAPTURED_EVENT, "the event was recorded in a capture"),
    NAMED(STREAM_CAPTURE_WRONG_THREAD, "the capture began on another thread"),
    NAMED(GRAPH_EXEC_UPDATE_FAILURE, "the graph differs too much"),
    NAMED(INVALID_CLUSTER_SIZE, "the cluster size is wrong"),
    NAMED(UNKNOWN, "it failed for no known reason"),
};

static CUresult describe(CUresult code, bool by_name, const char **out) {
    *out = NULL;
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        if (results[i].code == code) *out = by_name ? results[i].name : results[i].text;
    return *out ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    return describe(error, true, pStr);
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    return describe(error, false, pStr);
}
