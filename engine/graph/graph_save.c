#include "engine/base/options.h"
#include "engine/format/save.h"
#include "engine/graph/extents.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"

#include <stdlib.h>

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
static wrp_status check_no_alias(const wrp_plan *plan, wrp_error *err) {
    if (!was_rebound(plan)) return WRP_OK;
    wrp_arena scratch = {.allocator = *wrp_plan_allocator(plan)};
    wrp_extents extents;
    wrp_status status = wrp_extents_find(plan, &scratch, &extents, err);
    for (size_t i = 1; status == WRP_OK && i < extents.count; i++) {
        const wrp_extent *lower = &extents.items[i - 1], *upper = &extents.items[i];
        if (upper->begin < lower->end) status = refuse_alias(plan, lower->region, upper->region, err);
    }
    wrp_arena_deinit(&scratch);
    return status;
}

static wrp_status read_contents(void *plan, wrp_ref start, void *data, size_t size, wrp_error *err) {
    WRP_TRY(wrp_plan_read(plan, start, data, size, err));
    return wrp_plan_vet_handles(plan, start, data, size, true, err);
}

static wrp_status check_meshes(const wrp_plan *plan, wrp_error *err) {
    WRP_EACH (object, plan->objects) {
        wrp_digest now;
        WRP_TRY(wrp_object_digest(*object, plan->stream, &now, err));
        if (memcmp(&now, &(*object)->built_from, sizeof now) != 0)
            return WRP_FAIL(err, WRP_UNSUPPORTED,
                            "the positions or indices of mesh %td have changed since its tree was built, so a load "
                            "would build another tree; make the mesh again",
                            object - plan->objects.items);
    }
    return WRP_OK;
}

wrp_status wrp_graph_save(wrp_graph *graph, const char *path, const wrp_save_options *given, wrp_error *err) {
    WRP_REQUIRE(graph, err);
    WRP_REQUIRE(path, err);
    wrp_save_options options;
    WRP_TRY(WRP_SIZED_READ(wrp_save_options, &options, given, err));
    WRP_TRY(wrp_flags_check(options.flags, WRP_SAVE_NO_SYNC, "save", err));
    WRP_TRY(wrp_graph_check_recorded(graph, "saved", err));
    pthread_mutex_lock(&graph->lock);
    wrp_status status = wrp_graph_settle(graph, err);
    if (status == WRP_OK) status = check_no_alias(&graph->plan, err);
    if (status == WRP_OK) status = wrp_plan_check_declarations(&graph->plan, err);
    if (status == WRP_OK) status = check_meshes(&graph->plan, err);
    if (status == WRP_OK)
        status = wrp_program_save(&graph->plan.program, (wrp_contents){read_contents, &graph->plan}, path,
                                  options.flags, err);
    pthread_mutex_unlock(&graph->lock);
    return status;
}
