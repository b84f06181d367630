/* Pointing a binding at other memory. */
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/graph/stored.h"
#include "engine/graph/view.h"

/* An object points into its arrays, and what may write to them was worked out when the graph was prepared. */
static wrp_status check_clear_of_objects(const wrp_plan *plan, size_t region, const uint8_t *address, wrp_error *err) {
    WRP_EACH (object, plan->program.objects) {
        const wrp_object_kind *kind = &wrp_object_kinds[object->shape.type];
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++) {
            wrp_ref array = object->arrays[which];
            if (array.region == (int32_t)region)
                return WRP_FAIL(err, WRP_UNSUPPORTED, "it holds the %s of a %s, which cannot move",
                                kind->array_names[which], kind->name);
            if (wrp_ref_present(array) &&
                wrp_overlap((uintptr_t)address, plan->program.regions.items[region].size,
                            (uintptr_t)wrp_plan_address(plan, array), wrp_object_array_size(&object->shape, which)))
                return WRP_FAIL(err, WRP_UNSUPPORTED, "it cannot move onto the %s of a %s", kind->array_names[which],
                                kind->name);
        }
    }
    return WRP_OK;
}

static wrp_status check_not_pointed_into(wrp_graph *graph, size_t region, wrp_error *err) {
    const wrp_plan *plan = &graph->plan;
    if (!plan->program.pointers.count) return WRP_OK;
    WRP_TRY(wrp_graph_settle(graph, err));
    wrp_word_window window;
    wrp_word_window_init(&window, plan);
    WRP_EACH (place, plan->program.pointers) {
        uint64_t address;
        WRP_TRY(wrp_word_get(&window, *place, &address, err));
        if (address - (uintptr_t)plan->placements.items[region].address < plan->program.regions.items[region].size)
            return WRP_FAIL(err, WRP_UNSUPPORTED,
                            "it cannot move while the pointer at offset %" PRIu64 " of region %" PRIu32
                            " leads into it",
                            place->offset, wrp_program_region_id(&plan->program, *place));
    }
    return WRP_OK;
}

/* The lock is held. Whichever buffer is no longer needed comes back in `buffer`. */
static wrp_status move_region(wrp_graph *graph, size_t region, uint8_t *address, wrp_buffer **buffer, wrp_error *err) {
    wrp_placement *placement = &graph->plan.placements.items[region], before = *placement;
    if ((uintptr_t)address % placement->alignment)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the new memory is not aligned to %" PRIu64 " bytes",
                        placement->alignment);
    WRP_TRY(check_clear_of_objects(&graph->plan, region, address, err));
    WRP_TRY(check_not_pointed_into(graph, region, err));
    placement->address = address;
    placement->rebound = *buffer;
    wrp_status status = graph->exec ? graph->plan.device->backend->rebind(graph->exec, region, err) : WRP_OK;
    if (status == WRP_OK)
        *buffer = before.rebound;
    else
        *placement = before;
    return status;
}

wrp_status wrp_graph_rebind(wrp_graph *graph, const char *name, wrp_view view, wrp_error *err) {
    const wrp_binding *binding;
    uint64_t size;
    WRP_REQUIRE(graph, err);
    WRP_TRY_AT(wrp_view_check_contiguous(&view, graph->plan.device, &size, err), err, "the new view");
    WRP_TRY_AT(wrp_view_check_aligned(&view, err), err, "the new view");
    WRP_TRY(wrp_graph_find_sized_binding(graph, name, size, &binding, err));
    if (binding->kind != WRP_BINDS_REGION)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "binding '%.300s' names a %s, and only a whole region can move", name,
                        binding->kind == WRP_BINDS_VIEW ? "view" : "value");
    if (!size) return WRP_OK;
    if (graph->plan.program.regions.items[binding->start.region].on_host && !view.buffer->on_host &&
        !view.buffer->wrapped)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT,
                        "binding '%.300s' is host memory, and the new view is not from WRP_ALLOC_HOST", name);
    wrp_type type = binding->array.type;
    if (type && type != view.type && type != WRP_U8 && view.type != WRP_U8)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "binding '%.300s' holds %s, and the new view %s", name,
                        wrp_type_name(type), wrp_type_name(view.type));
    wrp_buffer *buffer = wrp_buffer_retain(view.buffer);
    pthread_mutex_lock(&graph->lock);
    wrp_status status = move_region(graph, (size_t)binding->start.region, buffer->memory + view.offset, &buffer, err);
    pthread_mutex_unlock(&graph->lock);
    /* Outside the lock, since this may run the caller's on_release. */
    wrp_buffer_release(buffer);
    if (status != WRP_OK) wrp_error_prefix(err, "binding '%.300s'", name);
    return status;
}
