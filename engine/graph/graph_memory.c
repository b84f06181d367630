/* A graph's memory, reached by binding or by region. */
#include "engine/base/options.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/graph/view.h"

#include <stdio.h>

size_t wrp_graph_binding_count(const wrp_graph *graph) {
    return graph->plan.program.bindings.count;
}

const char *wrp_graph_binding_name(const wrp_graph *graph, size_t index) {
    return index < wrp_graph_binding_count(graph) ? graph->plan.program.bindings.items[index].name : NULL;
}

static wrp_status find_binding(const wrp_graph *graph, const char *name, const wrp_binding **out, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_REQUIRE(name, err);
    *out = wrp_program_find_binding(&graph->plan.program, name);
    if (*out) return WRP_OK;
    char known[400] = "";
    size_t used = 0;
    WRP_EACH (binding, graph->plan.program.bindings)
        if (used < sizeof known)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s'%s'", used ? ", " : "", binding->name);
    return WRP_FAIL(err, WRP_NOT_FOUND, "there is no binding '%.300s'; the graph has %s%s", name, used ? known : "none",
                    used >= sizeof known ? "..." : "");
}

wrp_status wrp_graph_binding(const wrp_graph *graph, const char *name, wrp_binding_info *info, wrp_error *err) {
    const wrp_binding *binding;
    WRP_REQUIRE(info, err);
    WRP_TRY(find_binding(graph, name, &binding, err));
    const wrp_array_type *array = &binding->array;
    wrp_binding_info ours = {.size = binding->size, .type = array->type, .lanes = array->lanes, .rank = array->rank};
    memcpy(ours.shape, array->shape, sizeof ours.shape);
    if (binding->size) ours.region_id = wrp_program_region_id(&graph->plan.program, binding->start);
    return WRP_SIZED_WRITE(wrp_binding_info, info, &ours, err);
}

static wrp_status find_sized_binding(const wrp_graph *graph, const char *name, uint64_t size, const wrp_binding **out,
                                     wrp_error *err) {
    WRP_TRY(find_binding(graph, name, out, err));
    if ((*out)->size == size) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "binding '%.300s' has %" PRIu64 " bytes, not %" PRIu64, name,
                    (*out)->size, size);
}

static wrp_status read_span(wrp_graph *graph, wrp_ref start, void *data, size_t size, wrp_error *err) {
    if (size && !data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL");
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, err);
    if (status == WRP_OK) status = wrp_plan_read(&graph->plan, start, data, size, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

static wrp_status write_span(wrp_graph *graph, wrp_ref start, const void *data, size_t size, wrp_error *err) {
    if (size && !data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL");
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, err);
    if (status == WRP_OK) status = wrp_plan_vet_handles(&graph->plan, start, (void *)data, size, false, err);
    if (status == WRP_OK) status = wrp_plan_write(&graph->plan, start, data, size, err);
    if (size) graph->plan.placements.items[start.region].sealed = false;
    pthread_mutex_unlock(&graph->lock);
    return status;
}

wrp_status wrp_graph_set(wrp_graph *graph, const char *name, const void *data, size_t size, wrp_error *err) {
    const wrp_binding *binding;
    WRP_TRY(find_sized_binding(graph, name, size, &binding, err));
    return write_span(graph, binding->start, data, size, err);
}

wrp_status wrp_graph_get(wrp_graph *graph, const char *name, void *data, size_t size, wrp_error *err) {
    const wrp_binding *binding;
    WRP_TRY(find_sized_binding(graph, name, size, &binding, err));
    return read_span(graph, binding->start, data, size, err);
}

wrp_status wrp_graph_pointer(wrp_graph *graph, const char *name, void **pointer, uint64_t *size, wrp_error *err) {
    const wrp_binding *binding;
    if (pointer) *pointer = NULL;
    WRP_TRY(find_binding(graph, name, &binding, err));
    if (size) *size = binding->size;
    if (!pointer || !binding->size) return WRP_OK;
    pthread_mutex_lock(&graph->lock);
    *pointer = wrp_plan_address(&graph->plan, binding->start);
    pthread_mutex_unlock(&graph->lock);
    return WRP_OK;
}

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

/* The lock is held. Whichever buffer is no longer needed comes back in `buffer`. */
static wrp_status move_region(wrp_graph *graph, size_t region, uint8_t *address, wrp_buffer **buffer, wrp_error *err) {
    wrp_placement *placement = &graph->plan.placements.items[region], before = *placement;
    if ((uintptr_t)address % placement->alignment)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the new memory is not aligned to %" PRIu64 " bytes",
                        placement->alignment);
    WRP_TRY(check_clear_of_objects(&graph->plan, region, address, err));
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
    WRP_TRY(find_sized_binding(graph, name, size, &binding, err));
    if (!size) return WRP_OK;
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

size_t wrp_graph_region_count(const wrp_graph *graph) {
    return graph->plan.program.regions.count;
}

wrp_status wrp_graph_region(const wrp_graph *graph, size_t index, wrp_region_info *info, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_REQUIRE(info, err);
    if (index >= wrp_graph_region_count(graph))
        return WRP_FAIL(err, WRP_NOT_FOUND, "the graph has %zu regions, so none at index %zu",
                        wrp_graph_region_count(graph), index);
    const wrp_region *region = &graph->plan.program.regions.items[index];
    wrp_region_info ours = {info->struct_size, region->id, region->size, region->size_only, region->on_host, NULL};
    return WRP_SIZED_WRITE(wrp_region_info, info, &ours, err);
}

wrp_status wrp_graph_locate(wrp_graph *graph, const wrp_buffer *buffer, uint64_t *region_id, uint64_t *offset,
                            wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_REQUIRE(buffer, err);
    WRP_REQUIRE(region_id, err);
    WRP_REQUIRE(offset, err);
    const wrp_plan *plan = &graph->plan;
    bool found = false;
    pthread_mutex_lock(&graph->lock);
    for (size_t i = 0; i < plan->placements.count && !found && buffer->size; i++) {
        *region_id = plan->program.regions.items[i].id;
        *offset = (uintptr_t)buffer->memory - (uintptr_t)plan->placements.items[i].address;
        found = *offset >= plan->placements.items[i].lead &&
                wrp_fits(*offset, buffer->size, plan->program.regions.items[i].size);
    }
    pthread_mutex_unlock(&graph->lock);
    return found ? WRP_OK : WRP_FAIL(err, WRP_NOT_FOUND, "no region of the graph holds that buffer");
}

static wrp_status find_span(const wrp_graph *graph, uint64_t id, uint64_t offset, size_t size, wrp_ref *start,
                            wrp_error *err) {
    WRP_REQUIRE(graph, err);
    uint32_t index = wrp_program_find_region(&graph->plan.program, id);
    if (index == WRP_MAP_ABSENT) return WRP_FAIL(err, WRP_NOT_FOUND, "there is no region %" PRIu64, id);
    *start = (wrp_ref){(int32_t)index, offset};
    wrp_error refusal;
    if (wrp_span_check(&graph->plan.program, "the data", *start, size, &refusal) == WRP_OK) return WRP_OK;
    return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s", refusal.message);
}

wrp_status wrp_graph_read(wrp_graph *graph, uint64_t region_id, uint64_t offset, void *data, size_t size,
                          wrp_error *err) {
    wrp_ref start;
    WRP_TRY(find_span(graph, region_id, offset, size, &start, err));
    return read_span(graph, start, data, size, err);
}

wrp_status wrp_graph_write(wrp_graph *graph, uint64_t region_id, uint64_t offset, const void *data, size_t size,
                           wrp_error *err) {
    wrp_ref start;
    WRP_TRY(find_span(graph, region_id, offset, size, &start, err));
    return write_span(graph, start, data, size, err);
}
