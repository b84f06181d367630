/* The objects that a plan holds. */
#include "engine/graph/object.h"

uint32_t wrp_plan_find_object(const wrp_plan *plan, uint64_t handle) {
    return wrp_map_find(&plan->object_by_handle, handle, (wrp_bytes){0});
}

wrp_status wrp_plan_hold_object(wrp_plan *plan, wrp_object *object, wrp_error *err) {
    const wrp_allocator *allocator = wrp_plan_allocator(plan);
    if (!WRP_LIST_RESERVE(allocator, plan->objects, 1) ||
        !wrp_map_add(&plan->object_by_handle, allocator, wrp_object_handle(object), (wrp_bytes){0},
                     (uint32_t)plan->objects.count))
        return WRP_FAIL_NO_MEMORY(err, "the object table");
    plan->objects.items[plan->objects.count++] = wrp_object_retain(object);
    return WRP_OK;
}

wrp_status wrp_plan_use_object(wrp_plan *plan, wrp_object *object, uint32_t *index, wrp_error *err) {
    if (object->device != plan->device) return wrp_refuse_other_device("its object", WRP_INVALID_ARGUMENT, err);
    *index = wrp_plan_find_object(plan, wrp_object_handle(object));
    if (*index != WRP_MAP_ABSENT) return WRP_OK;
    *index = (uint32_t)plan->objects.count;
    wrp_object_entry entry = {.shape = object->shape};
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
        WRP_TRY(wrp_plan_refer(plan, object->arrays[which].buffer, object->arrays[which].offset, sizeof(float),
                               &entry.arrays[which], err));
    if (!WRP_LIST_PUSH(wrp_plan_allocator(plan), plan->program.objects, entry))
        return WRP_FAIL_NO_MEMORY(err, "the object table");
    return wrp_plan_hold_object(plan, object, err);
}
