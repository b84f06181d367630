/* Turns the buffers that a capture used into regions. Only buffers that overlap are merged: whether two merely touch
 * depends on the allocator, and a file must not. */
#include "engine/graph/plan.h"

#include <stdlib.h>

typedef struct group {
    uint8_t *begin;
    uint64_t size, alignment;
    uint64_t size_only_size; /* of the largest member that was allocated during the capture */
    int32_t region;
    bool on_host;
    uint32_t first_member, member_count; /* by address */
} group;

typedef struct member {
    uint8_t *begin;
    size_t index;
    wrp_buffer *buffer;
} member;

typedef struct merge {
    member *by_address;
    group *groups;
    group **group_of; /* by the index before merging, as is `moved` */
    wrp_ref *moved;
} merge;

static int by_address(const void *left, const void *right) {
    return WRP_COMPARE((uintptr_t)((const member *)left)->begin, (uintptr_t)((const member *)right)->begin);
}

static void find_groups(const wrp_plan *plan, merge *work) {
    size_t count = plan->placements.count;
    for (size_t i = 0; i < count; i++)
        work->by_address[i] = (member){plan->placements.items[i].address, i, plan->buffers.items[i]};
    qsort(work->by_address, count, sizeof *work->by_address, by_address);
    group *current = NULL;
    for (const member *next = work->by_address; next < work->by_address + count; next++) {
        if (!current || (uintptr_t)next->begin - (uintptr_t)current->begin >= current->size) {
            current = current ? current + 1 : work->groups;
            *current = (group){.begin = next->begin,
                               .alignment = 1,
                               .region = WRP_NO_REGION,
                               .first_member = (uint32_t)(next - work->by_address)};
        }
        const wrp_region *region = &plan->program.regions.items[next->index];
        uint64_t end = (uintptr_t)next->begin - (uintptr_t)current->begin + region->size;
        current->size = WRP_MAX(current->size, end);
        current->alignment = WRP_MAX(current->alignment, plan->placements.items[next->index].alignment);
        if (region->size_only) current->size_only_size = WRP_MAX(current->size_only_size, region->size);
        current->on_host |= region->on_host;
        current->member_count++;
        work->group_of[next->index] = current;
    }
}

/* In place: a region's new index is never above its old one, and ids remain the index plus 1. */
static void renumber(wrp_plan *plan, merge *work) {
    size_t merged = 0;
    for (size_t old = 0; old < plan->placements.count; old++) {
        group *home = work->group_of[old];
        uint64_t lead = (uintptr_t)home->begin % home->alignment;
        uint64_t within = (uintptr_t)plan->placements.items[old].address - (uintptr_t)home->begin;
        if (home->region == WRP_NO_REGION) {
            home->region = (int32_t)merged;
            plan->placements.items[merged] = (wrp_placement){.address = home->begin - lead,
                                                             .lead = lead,
                                                             .alignment = home->alignment,
                                                             .first_buffer = home->first_member,
                                                             .buffer_count = home->member_count};
            plan->program.regions.items[merged].size = lead + home->size;
            plan->program.regions.items[merged].size_only = home->size_only_size == home->size;
            plan->program.regions.items[merged].on_host = home->on_host;
            merged++;
        }
        work->moved[old] = (wrp_ref){home->region, lead + within};
        plan->buffers.items[old] = work->by_address[old].buffer;
    }
    plan->placements.count = plan->program.regions.count = merged;
}

static void move_ref(void *user, wrp_ref *ref) {
    if (!wrp_ref_present(*ref)) return;
    wrp_ref moved = ((const merge *)user)->moved[ref->region];
    *ref = (wrp_ref){moved.region, moved.offset + ref->offset};
}

wrp_status wrp_plan_merge_regions(wrp_plan *plan, wrp_error *err) {
    size_t count = plan->placements.count;
    wrp_arena arena = {.allocator = *wrp_plan_allocator(plan)};
    merge work = {wrp_arena_take(&arena, count, sizeof(member)), wrp_arena_take(&arena, count, sizeof(group)),
                  wrp_arena_take(&arena, count, sizeof(group *)), wrp_arena_take(&arena, count, sizeof(wrp_ref))};
    bool have_memory = work.by_address && work.groups && work.group_of && work.moved;
    if (have_memory) {
        find_groups(plan, &work);
        renumber(plan, &work);
        WRP_EACH (op, plan->program.ops)
            if (!op->repeated) wrp_op_each_ref(op, move_ref, &work);
        WRP_EACH (binding, plan->program.bindings) move_ref(&work, &binding->start);
        WRP_EACH (slot, plan->program.slots) move_ref(&work, &slot->first);
        WRP_EACH (object, plan->program.objects)
            for (wrp_ref *array = object->arrays; array < object->arrays + WRP_OBJECT_ARRAYS; array++)
                move_ref(&work, array);
        wrp_map_deinit(&plan->region_of_buffer, &arena.allocator);
    }
    wrp_arena_deinit(&arena);
    return have_memory ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "merging regions");
}
