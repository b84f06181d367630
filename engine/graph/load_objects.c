#include "engine/graph/load_objects.h"

#include "engine/format/objects.h"
#include "engine/graph/object.h"

static wrp_status load_object(wrp_plan *plan, const wrp_object_entry *entry, wrp_error *err) {
    wrp_object_array arrays[WRP_OBJECT_ARRAYS] = {0};
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
        if (wrp_ref_present(entry->arrays[which]))
            arrays[which].buffer = plan->buffers.items[entry->arrays[which].region];
    wrp_object *object;
    WRP_TRY(wrp_object_create(plan->stream, &entry->shape, arrays, &object, err));
    wrp_status status = wrp_plan_hold_object(plan, object, err);
    wrp_object_release(object);
    return status;
}

/* Validation let a number that is no object's through only where the graph overwrites it unread. */
static wrp_status translate_handle(const wrp_plan *plan, const wrp_file *file, wrp_ref place, wrp_error *err) {
    uint64_t handle;
    uint32_t object;
    WRP_TRY(wrp_plan_read(plan, place, &handle, sizeof handle, err));
    handle =
        wrp_file_object(file, handle, &object, NULL) == WRP_OK ? wrp_object_handle(plan->objects.items[object]) : 0;
    return wrp_plan_write(plan, place, &handle, sizeof handle, err);
}

wrp_status wrp_plan_load_objects(wrp_plan *plan, const wrp_file *file, wrp_error *err) {
    WRP_EACH (entry, plan->program.objects) WRP_TRY(load_object(plan, entry, err));
    WRP_EACH (place, plan->program.handles) WRP_TRY(translate_handle(plan, file, *place, err));
    return WRP_OK;
}
