#include "fuzz/targets/replay/bindings.h"

#include "engine/graph/graph.h"
#include "engine/ops/handles.h"
#include "fuzz/targets/replay/snapshot.h"

#include <stdlib.h>

enum {
    /* Repeats let a short entry name many elements. */
    LARGEST_BINDING = 4096
};

typedef struct binding {
    wrp_graph *graph;
    const char *name;
    wrp_binding_info info;
} binding;

/* Each returns false after a fault. */
static bool get(run *current, const binding *which, uint8_t *data) {
    wrp_status status = RUN_STEP(current, STEP_BINDINGS,
                                 wrp_graph_get(which->graph, which->name, data, which->info.size, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a binding cannot be got: %s", current->err.message);
    return status == WRP_OK;
}

static bool set(run *current, const binding *which, const uint8_t *data) {
    wrp_status status = RUN_STEP(current, STEP_BINDINGS,
                                 wrp_graph_set(which->graph, which->name, data, which->info.size, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || current->met_fault, "a binding cannot be set: %s", current->err.message);
    return status == WRP_OK;
}

/* Where byte number `index` of the binding lies in its region. */
static uint64_t offset_of(const wrp_binding_info *info, uint64_t index) {
    if (!(info->flags & WRP_BINDING_VIEW)) return index;
    uint64_t element_size = wrp_type_size(info->type) * info->lanes, offset = info->offset + index % element_size;
    index /= element_size;
    for (int64_t axis = info->rank; axis--; index /= (uint64_t)info->shape[axis])
        offset += index % (uint64_t)info->shape[axis] * (uint64_t)info->strides[axis];
    return offset;
}

static void use_value(run *current, const binding *which, uint8_t *data) {
    uint8_t got[LARGEST_BINDING];
    for (size_t i = 0; i < which->info.size; i++) data[i] ^= (uint8_t)(2 * i + 1);
    if (set(current, which, data) && get(current, which, got))
        FUZZ_REQUIRE(memcmp(data, got, which->info.size) == 0, "a named value is not what it was set to");
}

/* Where elements overlap, the last in row-major order stays. Stored handles and pointers are set to what they were. */
static void use_memory(run *current, const binding *which, uint8_t *data) {
    const wrp_program *program = &which->graph->plan.program;
    uint8_t *before = take_snapshot(which->graph), *wanted = take_snapshot(which->graph);
    size_t start = place_in_snapshot(which->graph, which->info.region_id);
    int32_t region = (int32_t)wrp_program_find_region(program, which->info.region_id);
    for (size_t i = 0; i < which->info.size; i++) {
        wrp_ref place = {region, offset_of(&which->info, i)};
        FUZZ_REQUIRE(place.offset < program->regions.items[region].size, "a binding leaves its region");
        FUZZ_REQUIRE(data[i] == before[start + place.offset], "byte %zu of a binding is not its memory's", i);
        if (!wrp_handles_within(program, place, 1).count) data[i] = wanted[start + place.offset] = (uint8_t)(i + 1);
    }
    if (set(current, which, data))
        FUZZ_REQUIRE(matches_snapshot(which->graph, wanted),
                     "setting a binding does not write its elements, or writes more");
    restore_snapshot(which->graph, before);
    free(before);
    free(wanted);
}

void use_bindings(run *current, wrp_graph *graph) {
    for (size_t i = 0; i < wrp_graph_binding_count(graph); i++) {
        binding which = {graph, wrp_graph_binding_name(graph, i), WRP_SIZED(wrp_binding_info, .size = 0)};
        FUZZ_REQUIRE(wrp_graph_binding(graph, which.name, &which.info, NULL) == WRP_OK,
                     "a listed binding is not found");
        if (!which.info.size || which.info.size > LARGEST_BINDING) continue;
        uint8_t *data = malloc(which.info.size);
        FUZZ_REQUIRE(data, "no memory for a binding");
        if (get(current, &which, data))
            (which.info.flags & WRP_BINDING_VALUE ? use_value : use_memory)(current, &which, data);
        free(data);
    }
}
