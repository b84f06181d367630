#include "engine/graph/load_objects.h"

#include "engine/format/objects.h"
#include "engine/graph/object.h"
#include "engine/graph/stored.h"
#include "engine/ops/pointers.h"

static wrp_status load_object(wrp_plan *plan, const wrp_object_entry *entry, wrp_error *err) {
    wrp_object_array arrays[WRP_OBJECT_ARRAYS] = {0};
    for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
        if (wrp_ref_present(entry->arrays[which]))
            arrays[which] =
                (wrp_object_array){plan->buffers.items[entry->arrays[which].region], entry->arrays[which].offset};
    wrp_object *object;
    WRP_TRY(wrp_object_create(plan->stream, &entry->shape, arrays, entry->state, &object, err));
    wrp_status status = wrp_plan_hold_object(plan, object, err);
    wrp_object_release(object);
    return status;
}

/* Validation let a number that is no object's through only where the graph overwrites it unread. */
static uint64_t relocated(const wrp_plan *plan, const wrp_file *file, wrp_ref place, uint64_t number) {
    if (wrp_holds_pointer(&plan->program, place)) {
        wrp_ref target = wrp_saved_pointer_target(&plan->program, number);
        return wrp_ref_present(target) ? (uintptr_t)wrp_plan_address(plan, target) : 0;
    }
    uint32_t object = wrp_file_find_object(file, number);
    return object == WRP_MAP_ABSENT ? 0 : wrp_object_handle(plan->objects.items[object]);
}

wrp_status wrp_plan_load_objects(wrp_plan *plan, const wrp_file *file, wrp_error *err) {
    WRP_EACH (entry, plan->program.objects) WRP_TRY(load_object(plan, entry, err));
    wrp_word_window window;
    wrp_word_window_init(&window, plan);
    WRP_EACH (place, plan->program.handles) {
        uint64_t number;
        WRP_TRY(wrp_word_get(&window, *place, &number, err));
        wrp_word_replace(&window, *place, relocated(plan, file, *place, number));
    }
    return wrp_word_window_flush(&window, err);
}
