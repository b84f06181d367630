/* All of the engine's own kernels, as the one module that libwrp embeds. */
#include "engine/cuda/device/block_order.cu"
#include "engine/cuda/device/bsr_compress.cu"
#include "engine/cuda/device/bsr_from_triplets.cu"
#include "engine/cuda/device/bsr_transpose.cu"
#include "engine/cuda/device/control.cu"
#include "engine/cuda/device/elements.cu"
#include "engine/cuda/device/memory.cu"
#include "engine/cuda/device/objects.cu"
#include "engine/cuda/device/sorts.cu"
#include "engine/cuda/device/totals.cu"

/* A kernel that jobs.h lists with another job, or that is missing, fails to compile. */
#define SAME_JOB(kernel, job) static_assert(sizeof(static_cast<void (*)(wrp_##job##_job)>(wrp_service_##kernel)), "");
WRP_SERVICE_KERNELS(SAME_JOB)
