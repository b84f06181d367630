/* A graph's memory, reached by binding or by region. */
#include "engine/base/options.h"
#include "engine/graph/binding.h"
#include "engine/graph/borrow.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/graph/stored.h"
#include "engine/graph/strided.h"
#include "engine/graph/view.h"

#include <stdio.h>

size_t wrp_graph_binding_count(const wrp_graph *graph) {
    return graph->plan.program.bindings.count;
}

const char *wrp_graph_binding_name(const wrp_graph *graph, size_t index) {
    return index < wrp_graph_binding_count(graph) ? graph->plan.program.bindings.items[index].name : NULL;
}

wrp_status wrp_graph_find_binding(const wrp_graph *graph, const char *name, const wrp_binding **out, wrp_error *err) {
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
    WRP_TRY(wrp_graph_find_binding(graph, name, &binding, err));
    const wrp_array_type *array = &binding->array;
    wrp_binding_info ours = {.size = binding->size, .type = array->type, .lanes = array->lanes, .rank = array->rank};
    memcpy(ours.shape, array->shape, sizeof ours.shape);
    if (binding->size && wrp_ref_present(binding->start))
        ours.region_id = wrp_program_region_id(&graph->plan.program, binding->start);
    if (binding->kind == WRP_BINDS_VALUE) ours.flags = WRP_BINDING_VALUE;
    if (binding->kind == WRP_BINDS_VIEW) {
        ours.flags = WRP_BINDING_VIEW;
        ours.offset = binding->start.offset;
        memcpy(ours.strides, binding->strides, sizeof ours.strides);
    }
    return WRP_SIZED_WRITE(wrp_binding_info, info, &ours, err);
}

wrp_status wrp_graph_find_sized_binding(const wrp_graph *graph, const char *name, uint64_t size,
                                        const wrp_binding **out, wrp_error *err) {
    WRP_TRY(wrp_graph_find_binding(graph, name, out, err));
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

static wrp_status vet_elements(const wrp_resolver *resolver, wrp_ref first, const wrp_view *view, const uint8_t *data,
                               wrp_error *err) {
    uint64_t size = wrp_element_size(view);
    for (uint64_t i = 0; i < wrp_element_count(view); i++) {
        wrp_ref place = first;
        for (uint64_t axis = (uint64_t)view->rank, left = i; axis--; left /= (uint64_t)view->shape[axis])
            place.offset += left % (uint64_t)view->shape[axis] * (uint64_t)view->strides[axis];
        WRP_TRY(wrp_resolver_vet(resolver, place, (void *)(data + i * size), size, false, err));
    }
    return WRP_OK;
}

/* What is about to be written to the elements of `view`, or if that is NULL to a span. */
static wrp_status vet(const wrp_plan *plan, wrp_ref first, const wrp_view *view, wrp_bytes data, wrp_error *err) {
    wrp_view_bounds span = view ? wrp_view_span(view) : (wrp_view_bounds){data.size, 0};
    if (!wrp_handles_within(&plan->program, (wrp_ref){first.region, first.offset - span.below}, span.size).count)
        return WRP_OK;
    wrp_arena scratch = {.allocator = *wrp_plan_allocator(plan)};
    wrp_resolver resolver;
    wrp_status status = wrp_resolver_init(&resolver, plan, &scratch, err);
    if (status == WRP_OK)
        status = view ? vet_elements(&resolver, first, view, data.data, err)
                      : wrp_resolver_vet(&resolver, first, (void *)data.data, data.size, false, err);
    wrp_arena_deinit(&scratch);
    return status;
}

static wrp_status write_span(wrp_graph *graph, wrp_ref start, const void *data, size_t size, wrp_error *err) {
    if (size && !data) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL");
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, err);
    if (status == WRP_OK) status = vet(&graph->plan, start, NULL, (wrp_bytes){data, size}, err);
    if (status == WRP_OK) status = wrp_plan_write(&graph->plan, start, data, size, err);
    if (size) graph->plan.placements.items[start.region].sealed = false;
    pthread_mutex_unlock(&graph->lock);
    return status;
}

static bool is_strided(const wrp_binding *binding) {
    wrp_view view = wrp_binding_view(binding, NULL, 0);
    return !wrp_view_is_contiguous(&view);
}

/* The lock is held. The caller releases the view's buffer. */
static wrp_status borrow_view(wrp_graph *graph, const wrp_binding *binding, wrp_view *view, wrp_error *err) {
    wrp_loan loan = {0};
    if (binding->size) WRP_TRY(wrp_plan_lend(&graph->plan, (size_t)binding->start.region, &loan, err));
    *view = wrp_binding_view(binding, loan.buffer, loan.start + binding->start.offset);
    return WRP_OK;
}

/* One of `out` and `in` is given. */
static wrp_status transfer_elements(wrp_graph *graph, const wrp_binding *binding, void *out, const void *in,
                                    wrp_error *err) {
    if (!out && !in) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL");
    wrp_view view = {0};
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, err);
    if (status == WRP_OK) status = borrow_view(graph, binding, &view, err);
    if (status == WRP_OK && in) status = vet(&graph->plan, binding->start, &view, (wrp_bytes){in, binding->size}, err);
    if (status == WRP_OK)
        status = in ? wrp_view_scatter(graph->plan.stream, view, in, binding->size, err)
                    : wrp_view_gather(graph->plan.stream, view, out, binding->size, err);
    pthread_mutex_unlock(&graph->lock);
    wrp_buffer_release(view.buffer);
    return status;
}

/* One of `out` and `in` is given. */
static wrp_status transfer_value(wrp_graph *graph, const wrp_binding *binding, void *out, const void *in,
                                 wrp_error *err) {
    if (!out && !in) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the data is NULL");
    uint8_t *bytes = graph->plan.program.values.items[binding->value].bytes;
    pthread_mutex_lock(&graph->lock);
    memcpy(in ? bytes : out, in ? in : bytes, binding->size);
    if (in && graph->exec) graph->plan.device->backend->follow_value(graph->exec, binding->value);
    pthread_mutex_unlock(&graph->lock);
    return WRP_OK;
}

wrp_status wrp_graph_set(wrp_graph *graph, const char *name, const void *data, size_t size, wrp_error *err) {
    const wrp_binding *binding;
    WRP_TRY(wrp_graph_find_sized_binding(graph, name, size, &binding, err));
    if (binding->kind == WRP_BINDS_VALUE) return transfer_value(graph, binding, NULL, data, err);
    if (is_strided(binding)) return transfer_elements(graph, binding, NULL, data, err);
    return write_span(graph, binding->start, data, size, err);
}

wrp_status wrp_graph_get(wrp_graph *graph, const char *name, void *data, size_t size, wrp_error *err) {
    const wrp_binding *binding;
    WRP_TRY(wrp_graph_find_sized_binding(graph, name, size, &binding, err));
    if (binding->kind == WRP_BINDS_VALUE) return transfer_value(graph, binding, data, NULL, err);
    if (is_strided(binding)) return transfer_elements(graph, binding, data, NULL, err);
    return read_span(graph, binding->start, data, size, err);
}

static wrp_status find_memory_binding(const wrp_graph *graph, const char *name, const wrp_binding **out,
                                      wrp_error *err) {
    WRP_TRY(wrp_graph_find_binding(graph, name, out, err));
    if ((*out)->kind != WRP_BINDS_VALUE) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED, "binding '%.300s' names a value, which has no memory", name);
}

wrp_status wrp_graph_view(wrp_graph *graph, const char *name, wrp_view *out, wrp_error *err) {
    const wrp_binding *binding;
    WRP_REQUIRE(out, err);
    *out = (wrp_view){0};
    WRP_TRY(find_memory_binding(graph, name, &binding, err));
    pthread_mutex_lock(&graph->lock);
    wrp_status status = borrow_view(graph, binding, out, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

wrp_status wrp_graph_pointer(wrp_graph *graph, const char *name, void **pointer, uint64_t *size, wrp_error *err) {
    const wrp_binding *binding;
    if (pointer) *pointer = NULL;
    WRP_TRY(find_memory_binding(graph, name, &binding, err));
    if (size) *size = binding->size;
    if (!pointer || !binding->size) return WRP_OK;
    pthread_mutex_lock(&graph->lock);
    *pointer = wrp_plan_address(&graph->plan, binding->start);
    pthread_mutex_unlock(&graph->lock);
    return WRP_OK;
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
    wrp_region_info ours = {info->struct_size,
                            region->id,
                            region->size,
                            region->size_only,
                            region->on_host,
                            NULL,
                            wrp_region_holds_pointers(&graph->plan.program, index)};
    pthread_mutex_t *lock = (pthread_mutex_t *)&graph->lock;
    pthread_mutex_lock(lock);
    ours.pointer = graph->plan.placements.items[index].address;
    pthread_mutex_unlock(lock);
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
