#include "engine/cuda/rebinding.h"

wrp_status wrp_rebinding_init(wrp_rebinding *rebinding, const wrp_plan *plan, wrp_arena *arena, wrp_error *err) {
    *rebinding = (wrp_rebinding){.plan = plan, .nodes.allocator = arena->allocator};
    rebinding->stale = wrp_arena_take(arena, plan->placements.count, sizeof *rebinding->stale);
    rebinding->regions = wrp_arena_take(arena, plan->placements.count, sizeof *rebinding->regions);
    if (!rebinding->stale || !rebinding->regions) return WRP_FAIL_NO_MEMORY(err, "the side table");
    WRP_EACH (binding, plan->program.bindings)
        if (binding->kind == WRP_BINDS_REGION && wrp_ref_present(binding->start))
            rebinding->regions[binding->start.region] = (wrp_moving_region){.can_move = true, .alignment = 1};
    return WRP_OK;
}

void wrp_rebinding_forget_graph(wrp_rebinding *rebinding) {
    wrp_rebinding_settle(rebinding);
    for (size_t i = 0; rebinding->regions && i < rebinding->plan->placements.count; i++) {
        rebinding->regions[i].slot = 0;
        rebinding->regions[i].pointers = NULL;
    }
    wrp_arena_deinit(&rebinding->nodes);
}

void wrp_rebinding_mark(wrp_rebinding *rebinding, size_t region) {
    if (!rebinding->regions[region].is_stale) rebinding->stale[rebinding->stale_count++] = region;
    rebinding->regions[region].is_stale = true;
}

void wrp_rebinding_settle(wrp_rebinding *rebinding) {
    while (rebinding->stale_count) rebinding->regions[rebinding->stale[--rebinding->stale_count]].is_stale = false;
}

/* The address travels as an argument, which the driver copies now. A copy from the host would read it only when it
 * runs, by which time the region may have moved again. */
static wrp_status write_slot(wrp_gpu *gpu, CUdeviceptr slot, const uint8_t *address, CUstream stream, wrp_error *err) {
    CUfunction store;
    wrp_word_job job = {slot, (uintptr_t)address};
    WRP_TRY(wrp_gpu_service(gpu, WRP_SERVICE_store_word, &store, err));
    return WRP_CU(gpu, err, cuLaunchKernel, store, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&job}, NULL);
}

wrp_status wrp_rebinding_follow(wrp_gpu *gpu, const wrp_rebinding *rebinding, CUstream stream, bool *edited,
                                wrp_error *err) {
    *edited = false;
    for (size_t i = 0; i < rebinding->stale_count; i++) {
        const wrp_moving_region *region = &rebinding->regions[rebinding->stale[i]];
        uint8_t *address = rebinding->plan->placements.items[rebinding->stale[i]].address;
        if (region->slot) WRP_TRY(write_slot(gpu, region->slot, address, stream, err));
        for (const wrp_moving_pointer *pointer = region->pointers; pointer; pointer = pointer->next) {
            memcpy(pointer->at, &(uint8_t *){address + pointer->offset}, sizeof address);
            /* A node's pointers are next to each other in the list. */
            if (pointer->next && pointer->next->node == pointer->node) continue;
            WRP_TRY_CU(cuGraphKernelNodeSetParams, pointer->node->node, &pointer->node->params);
            *edited = true;
        }
    }
    return WRP_OK;
}
