#include "engine/cuda/emit.h"

#include "engine/cuda/memory.h"

enum {
    BLOCK_SIZE = 256,
    MOST_BLOCKS = 4096,
    /* Any will do for measuring, but for 0, which means "none". */
    PRETENDED_BASE = WRP_SCRATCH_ALIGNMENT
};

/* Far more than any GPU has, and far from overflow. */
#define MOST_SCRATCH (UINT64_C(1) << 56)

void wrp_emit_begin(wrp_emitter *e, wrp_level *top) {
    e->level = top;
    e->arena.allocator = *wrp_plan_allocator(e->plan);
    e->lasting_used = sizeof(wrp_watch);
    if (e->pass == WRP_MEASURING) e->space = (wrp_space){.base = PRETENDED_BASE};
    if (e->rebinding) wrp_rebinding_forget_graph(e->rebinding);
    if (e->links && !(e->tail_after = wrp_arena_take(&e->arena, e->plan->program.ops.count, sizeof(CUgraphNode))))
        wrp_emit_try(e, WRP_FAIL_NO_MEMORY(e->err, "the side table"));
    if (!e->plan->objects.count) return;
    e->mesh_is_checked = wrp_arena_take(&e->arena, e->plan->objects.count, sizeof(bool));
    if (!e->mesh_is_checked) wrp_emit_try(e, WRP_FAIL_NO_MEMORY(e->err, "the side table"));
}

wrp_status wrp_emit_end(wrp_emitter *e) {
    if (e->pass == WRP_MEASURING) {
        e->space.base = 0;
        e->space.lasting_size = wrp_align_up(e->lasting_used, WRP_SCRATCH_ALIGNMENT);
    }
    wrp_arena_deinit(&e->arena);
    e->level = NULL;
    return e->status;
}

static CUdeviceptr take_lasting(wrp_emitter *e, uint64_t size, uint64_t alignment) {
    uint64_t at = wrp_align_up(e->lasting_used, alignment);
    e->lasting_used = at + size;
    return e->space.base + at;
}

/* When it is too small, a larger one takes over, and what the operation has been given so far stays in the old. */
static CUdeviceptr take_side_scratch(wrp_emitter *e, uint64_t size) {
    wrp_side_scratch *side = e->side_scratch;
    if (e->scratch_used + size > side->size) {
        side->size = WRP_MAX(2 * side->size, e->scratch_used + size);
        side->base = take_lasting(e, side->size, WRP_SCRATCH_ALIGNMENT);
        e->scratch_used = 0;
        if (e->lasting_used > MOST_SCRATCH) (void)WRP_EMIT_TRY(e, WRP_FAIL_NO_MEMORY(e->err, "scratch"));
    }
    e->scratch_used += size;
    return side->base + e->scratch_used - size;
}

CUdeviceptr wrp_emit_scratch(wrp_emitter *e, uint64_t count, uint64_t item_size) {
    CUdeviceptr address = e->space.base + e->space.lasting_size + e->scratch_used;
    uint64_t size;
    if (!wrp_mul(count, item_size, &size) || size > MOST_SCRATCH) {
        (void)WRP_EMIT_TRY(e, WRP_FAIL_NO_MEMORY(e->err, "scratch"));
        return address;
    }
    size = wrp_align_up(WRP_MAX(size, 1), WRP_SCRATCH_ALIGNMENT);
    if (e->side_scratch) return take_side_scratch(e, size);
    e->scratch_used += size;
    if (e->pass == WRP_MEASURING) e->space.scratch_size = WRP_MAX(e->space.scratch_size, e->scratch_used);
    return address;
}

CUdeviceptr wrp_emit_word(wrp_emitter *e) {
    return take_lasting(e, sizeof(uint64_t), sizeof(uint64_t));
}

CUdeviceptr wrp_emit_constant(wrp_emitter *e, wrp_bytes bytes) {
    CUdeviceptr address = take_lasting(e, bytes.size, WRP_WIDEST_ACCESS);
    e->has_constants = true;
    if (e->pass != WRP_MEASURING) (void)WRP_EMIT_TRY(e, wrp_gpu_put(e->gpu, address, bytes.data, bytes.size, e->err));
    return address;
}

bool wrp_emit_can_move(const wrp_emitter *e, wrp_ref ref) {
    return e->rebinding && wrp_ref_present(ref) && e->rebinding->regions[ref.region].can_move;
}

wrp_place wrp_emit_place(wrp_emitter *e, wrp_ref ref, uint64_t width) {
    if (!wrp_ref_present(ref)) return (wrp_place){0};
    CUdeviceptr address = (uintptr_t)wrp_plan_address(e->plan, ref);
    if (address % width)
        (void)WRP_EMIT_TRY(e, WRP_FAIL(e->err, WRP_UNSUPPORTED,
                                       "offset %" PRIu64 " of region %" PRIu32 " is not aligned to %" PRIu64
                                       " bytes, as CUDA needs",
                                       ref.offset, wrp_program_region_id(&e->plan->program, ref), width));
    if (!wrp_emit_can_move(e, ref)) return wrp_fixed_place(address);
    wrp_moving_region *region = &e->rebinding->regions[ref.region];
    if (!region->slot) {
        region->slot = wrp_emit_word(e);
        wrp_rebinding_mark(e->rebinding, (size_t)ref.region);
    }
    region->alignment = WRP_MAX(region->alignment, width);
    return (wrp_place){region->slot, ref.offset};
}

static CUgraphNode add_kernel(wrp_emitter *e, wrp_chain *chain, const CUDA_KERNEL_NODE_PARAMS *params) {
    CUgraphNode node = NULL;
    if (e->pass == WRP_RUNNING)
        (void)WRP_EMIT_CU(e, cuLaunchKernel, params->func, params->gridDimX, params->gridDimY, params->gridDimZ,
                          params->blockDimX, 1, 1, params->sharedMemBytes, e->stream, params->kernelParams, NULL);
    if (e->pass == WRP_BUILDING &&
        WRP_EMIT_CU(e, cuGraphAddKernelNode, &node, WRP_AFTER_TAIL(chain), WRP_TAIL_COUNT(chain), params))
        chain->tail = node;
    return node;
}

CUgraphNode wrp_emit_kernel(wrp_emitter *e, const CUDA_KERNEL_NODE_PARAMS *params) {
    return add_kernel(e, wrp_emit_chain_for_work(e), params);
}

void wrp_emit_service_on(wrp_emitter *e, wrp_chain *chain, wrp_service which, uint64_t threads, const void *job) {
    CUDA_KERNEL_NODE_PARAMS params = {.gridDimX = (unsigned)WRP_MIN((threads - 1) / BLOCK_SIZE + 1, MOST_BLOCKS),
                                      .gridDimY = 1,
                                      .gridDimZ = 1,
                                      .blockDimX = (unsigned)WRP_MIN(threads, BLOCK_SIZE),
                                      .blockDimY = 1,
                                      .blockDimZ = 1,
                                      .kernelParams = (void *[]){(void *)job}};
    if (WRP_EMIT_TRY(e, wrp_gpu_service(e->gpu, which, &params.func, e->err))) add_kernel(e, chain, &params);
}

void wrp_emit_service(wrp_emitter *e, wrp_service which, uint64_t threads, const void *job) {
    if (threads) wrp_emit_service_on(e, wrp_emit_chain_for_work(e), which, threads, job);
}
