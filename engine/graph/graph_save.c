#include "engine/base/options.h"
#include "engine/format/save.h"
#include "engine/graph/declarations.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"
#include "engine/graph/stored.h"

static const char *name_of_region(const wrp_program *program, size_t region) {
    WRP_EACH (binding, program->bindings)
        if (binding->start.region == (int32_t)region) return binding->name;
    return "";
}

/* Regions start out apart, so at least one of the two was rebound. */
static wrp_status refuse_alias(const wrp_plan *plan, size_t first, size_t second, wrp_error *err) {
    bool first_moved = plan->placements.items[first].rebound;
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "binding '%.300s' was pointed at memory of region %" PRIu32 ", and a file cannot hold that alias",
                    name_of_region(&plan->program, first_moved ? first : second),
                    plan->program.regions.items[first_moved ? second : first].id);
}

static bool was_rebound(const wrp_plan *plan) {
    WRP_EACH (placement, plan->placements)
        if (placement->rebound) return true;
    return false;
}

/* A file keeps regions apart, so it cannot hold an alias that rebinding made. If any two regions overlap, two that are
 * neighbours by address do. */
static wrp_status check_no_alias(const wrp_plan *plan, wrp_arena *scratch, wrp_error *err) {
    if (!was_rebound(plan)) return WRP_OK;
    wrp_extents extents;
    WRP_TRY(wrp_extents_find(plan, scratch, &extents, err));
    for (size_t i = 1; i < extents.count; i++) {
        const wrp_extent *lower = &extents.items[i - 1], *upper = &extents.items[i];
        if (upper->begin < lower->end) return refuse_alias(plan, lower->region, upper->region, err);
    }
    return WRP_OK;
}

/* Gives a copy of the program objects of its own, with their present states. */
static wrp_status read_states(const wrp_plan *plan, wrp_program *copy, wrp_arena *arena, wrp_error *err) {
    copy->objects.items = wrp_arena_copy(arena, copy->objects.items, copy->objects.count * sizeof *copy->objects.items);
    if (!copy->objects.items) return WRP_FAIL_NO_MEMORY(err, "the objects");
    for (size_t i = 0; i < copy->objects.count; i++)
        WRP_TRY_AT(
            wrp_object_read_state(plan->objects.items[i], plan->stream, arena, &copy->objects.items[i].state, err), err,
            "object %zu (a %s)", i, wrp_object_kinds[copy->objects.items[i].shape.type].name);
    return WRP_OK;
}

/* The lock is held. */
static wrp_status save(wrp_graph *graph, const char *path, uint64_t flags, wrp_arena *scratch, wrp_error *err) {
    const wrp_plan *plan = &graph->plan;
    wrp_program as_it_is = plan->program;
    wrp_resolver resolver;
    WRP_TRY(wrp_graph_settle(graph, err));
    WRP_TRY(check_no_alias(plan, scratch, err));
    WRP_TRY(wrp_plan_check_declarations(plan, err));
    WRP_TRY(read_states(plan, &as_it_is, scratch, err));
    WRP_TRY(wrp_resolver_init(&resolver, plan, scratch, err));
    return wrp_program_save(&as_it_is, wrp_resolver_contents(&resolver), path, flags, err);
}

wrp_status wrp_graph_save(wrp_graph *graph, const char *path, const wrp_save_options *given, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_REQUIRE(path, err);
    wrp_save_options options;
    WRP_TRY(WRP_SIZED_READ(wrp_save_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_SAVE_NO_SYNC, "save", err));
    WRP_TRY(wrp_graph_check_recorded(graph, "saved", err));
    wrp_arena scratch = {.allocator = *wrp_plan_allocator(&graph->plan)};
    pthread_mutex_lock(&graph->lock);
    wrp_status status = save(graph, path, options.flags, &scratch, err);
    pthread_mutex_unlock(&graph->lock);
    wrp_arena_deinit(&scratch);
    return status;
}
