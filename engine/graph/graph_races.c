#include "engine/format/objects.h"
#include "engine/graph/declarations.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/graph/stored.h"
#include "engine/ops/races.h"

/* Regions that rebinding has made overlap count as parts of the lowest of them. */
static void find_homes(const wrp_plan *plan, wrp_extents extents, wrp_ref *homes) {
    size_t home = 0;
    uintptr_t end = 0;
    WRP_EACH (extent, extents) {
        if (extent->begin >= end) home = extent->region;
        end = WRP_MAX(end, extent->end);
        homes[extent->region] = (wrp_ref){(int32_t)home, (uintptr_t)plan->placements.items[extent->region].address -
                                                             (uintptr_t)plan->placements.items[home].address};
    }
}

/* What a save refuses cannot be followed either. */
static wrp_status find_stored(wrp_graph *graph, uint32_t *stored, wrp_arena *scratch, wrp_error *err) {
    const wrp_plan *plan = &graph->plan;
    const wrp_program *program = &plan->program;
    WRP_TRY(wrp_plan_check_declarations(plan, err));
    if (!program->handles.count) return WRP_OK;
    wrp_resolver resolver;
    wrp_word_window window;
    wrp_word_window_init(&window, plan);
    WRP_TRY(wrp_graph_settle(graph, err));
    WRP_TRY(wrp_resolver_init(&resolver, plan, scratch, err));
    WRP_TRY(wrp_objects_check_saveable(program, wrp_resolver_contents(&resolver), err));
    for (size_t i = 0; i < program->handles.count; i++) {
        uint64_t word;
        WRP_TRY(wrp_word_get(&window, program->handles.items[i], &word, err));
        WRP_TRY(wrp_resolver_vet(&resolver, program->handles.items[i], &(uint64_t){word}, sizeof word, true, err));
        uint32_t object = wrp_plan_find_object(plan, word);
        stored[i] = object == WRP_MAP_ABSENT ? WRP_NO_RESOURCE : (uint32_t)program->regions.count + object;
        if (wrp_holds_pointer(program, program->handles.items[i]))
            stored[i] = (uint32_t)wrp_resolver_find(&resolver, word).region;
    }
    return WRP_OK;
}

static wrp_status describe(void *user, wrp_race_setting setting, wrp_error *err) {
    wrp_graph *graph = user;
    wrp_arena scratch = {.allocator = *wrp_plan_allocator(&graph->plan)};
    wrp_extents extents;
    wrp_status status = wrp_extents_find(&graph->plan, &scratch, &extents, err);
    if (status == WRP_OK) find_homes(&graph->plan, extents, setting.homes);
    if (status == WRP_OK) status = find_stored(graph, setting.stored, &scratch, err);
    wrp_arena_deinit(&scratch);
    return status;
}

wrp_status wrp_graph_check_races(wrp_graph *graph, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_TRY(wrp_graph_check_recorded(graph, "searched for races", err));
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_program_check_races(&graph->plan.program, describe, graph, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}
