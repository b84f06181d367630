#include "engine/base/options.h"
#include "engine/format/save.h"
#include "engine/graph/graph.h"
#include "engine/graph/object.h"

static const char *name_of_region(const wrp_program *program, size_t region) {
    WRP_EACH (binding, program->bindings)
        if (binding->start.region == (int32_t)region) return binding->name;
    return "";
}

/* A file keeps regions apart, so it cannot hold an alias that rebinding made. */
static wrp_status check_no_alias(const wrp_plan *plan, wrp_error *err) {
    const wrp_placement *placements = plan->placements.items;
    const wrp_region *regions = plan->program.regions.items;
    for (size_t moved = 0; moved < plan->placements.count; moved++)
        for (size_t other = 0; placements[moved].rebound && other < plan->placements.count; other++)
            if (other != moved && wrp_overlap((uintptr_t)placements[moved].address, regions[moved].size,
                                              (uintptr_t)placements[other].address + placements[other].lead,
                                              regions[other].size - placements[other].lead))
                return WRP_FAIL(err, WRP_UNSUPPORTED,
                                "binding '%.300s' was pointed at memory of region %" PRIu32
                                ", and a file cannot hold that alias",
                                name_of_region(&plan->program, moved), regions[other].id);
    return WRP_OK;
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
