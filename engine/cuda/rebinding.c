#include "engine/cuda/rebinding.h"

static size_t count_of(const wrp_rebinding *rebinding) {
    return wrp_rebinding_index_of_value(rebinding, rebinding->plan->program.values.count);
}

wrp_status wrp_rebinding_init(wrp_rebinding *rebinding, const wrp_plan *plan, wrp_arena *arena, wrp_error *err) {
    *rebinding = (wrp_rebinding){.plan = plan, .nodes.allocator = arena->allocator};
    rebinding->stale = wrp_arena_take(arena, count_of(rebinding), sizeof *rebinding->stale);
    rebinding->regions = wrp_arena_take(arena, count_of(rebinding), sizeof *rebinding->regions);
    if (!rebinding->stale || !rebinding->regions) return WRP_FAIL_NO_MEMORY(err, "the side table");
    WRP_EACH (binding, plan->program.bindings)
        if (binding->kind == WRP_BINDS_REGION && wrp_ref_present(binding->start))
            rebinding->regions[binding->start.region] = (wrp_moving_region){.can_move = true, .alignment = 1};
    return WRP_OK;
}

void wrp_rebinding_forget_graph(wrp_rebinding *rebinding) {
    wrp_rebinding_settle(rebinding);
    for (size_t i = 0; rebinding->regions && i < count_of(rebinding); i++) {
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

static void write_argument(const wrp_plan *plan, size_t index, const wrp_moving_pointer *pointer) {
    if (index < plan->placements.count) {
        memcpy(pointer->at, &(uint8_t *){plan->placements.items[index].address + pointer->offset}, sizeof(uint8_t *));
    } else {
        const wrp_named_value *value = &plan->program.values.items[index - plan->placements.count];
        memcpy(pointer->at, value->bytes, value->size);
    }
}

wrp_status wrp_rebinding_follow(wrp_gpu *gpu, const wrp_rebinding *rebinding, CUstream stream, bool *edited,
                                wrp_error *err) {
    *edited = false;
    for (size_t i = 0; i < rebinding->stale_count; i++) {
        size_t index = rebinding->stale[i];
        const wrp_moving_region *region = &rebinding->regions[index];
        if (region->slot)
            WRP_TRY(write_slot(gpu, region->slot, rebinding->plan->placements.items[index].address, stream, err));
        for (const wrp_moving_pointer *pointer = region->pointers; pointer; pointer = pointer->next) {
            write_argument(rebinding->plan, index, pointer);
            /* A node's pointers are next to each other in the list. */
            if (pointer->next && pointer->next->node == pointer->node) continue;
            WRP_TRY_CU(cuGraphKernelNodeSetParams, pointer->node->node, &pointer->node->params);
            *edited = true;
        }
    }
    return WRP_OK;
}
