/* The driver functions that the backend calls. A table's member and its symbol both come from the name as cuda.h
 * expands it, so a signature cannot disagree with the function behind it. */
#ifndef WRP_CUDA_CALLS_H
#define WRP_CUDA_CALLS_H

#include <cuda.h>

// clang-format off
#define WRP_CUDA_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuLogsCurrent) X(cuLogsDumpToMemory) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxPushCurrent) X(cuCtxPopCurrent) \
    X(cuThreadExchangeStreamCaptureMode) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemsetD8Async) X(cuPointerGetAttribute) \
    X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuFuncLoad) X(cuFuncGetParamInfo) X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel) \
    X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent) X(cuStreamGetCtx) \
    X(cuStreamIsCapturing) X(cuStreamBeginCapture) X(cuStreamBeginCaptureToGraph) X(cuStreamEndCapture) \
    X(cuStreamGetCaptureInfo) X(cuStreamUpdateCaptureDependencies) \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) \
    X(cuGraphDestroy) X(cuGraphCreate) X(cuGraphGetNodes) X(cuGraphNodeGetType) X(cuGraphAddDependencies) \
    X(cuGraphAddKernelNode) X(cuGraphAddEmptyNode) X(cuGraphAddChildGraphNode) X(cuGraphAddNode) \
    X(cuGraphConditionalHandleCreate) X(cuGraphKernelNodeSetParams) \
    X(cuGraphInstantiateWithFlags) X(cuGraphExecUpdate) X(cuGraphExecDestroy) X(cuGraphLaunch)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define WRP_CUDA_MEMBER(name) __typeof__(name) *name;
#define WRP_CUDA_SYMBOL(name) WRP_CUDA_QUOTE_(name)
#define WRP_CUDA_QUOTE_(expanded) #expanded

#endif
