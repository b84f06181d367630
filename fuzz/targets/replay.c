/* Whatever validates loads, and replays without touching memory outside its regions. It does the same as a child, and
 * unless it has a race, in any order of its streams. */
#include "engine/graph/graph.h"
#include "fuzz/loader/kernel.h"
#include "fuzz/loader/loading.h"
#include "fuzz/loader/races.h"
#include "fuzz/targets/replay/bindings.h"
#include "fuzz/targets/replay/cost.h"
#include "fuzz/targets/replay/snapshot.h"
#include "fuzz/targets/replay/stored.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

typedef struct first_launch {
    uint8_t *before, *after;
    wrp_status status;
} first_launch;

static wrp_status launch(run *current, wrp_graph *graph) {
    wrp_status status = RUN_STEP(current, STEP_LAUNCH, launch_with_stand_in_kernel(graph, &current->err));
    FUZZ_REQUIRE(status == WRP_OK || status == WRP_RUN_FAILED || status == WRP_RUNAWAY_LOOP,
                 "a launch ends as '%s': %s", wrp_status_name(status), current->err.message);
    return status;
}

/* An empty region is given one byte, to have an address. */
static void guard_empty_regions(const wrp_graph *graph, bool guards) {
    for (size_t i = 0; i < graph->plan.placements.count; i++) {
        if (graph->plan.program.regions.items[i].size) continue;
        ASAN_UNPOISON_MEMORY_REGION(graph->plan.placements.items[i].address, 1);
        if (guards) ASAN_POISON_MEMORY_REGION(graph->plan.placements.items[i].address, 1);
    }
}

/* What other streams have done when one fails is unspecified. */
static void launch_in_another_order(run *current, wrp_graph *graph, const first_launch *first, race_verdict verdict) {
    restore_snapshot(graph, first->before);
    wrp_graph_set_order(graph, 1 + (uint64_t)current->chosen.order);
    wrp_status status = launch(current, graph);
    if (verdict != NO_RACE) return;
    FUZZ_REQUIRE((status == WRP_OK) == (first->status == WRP_OK), "there is no race, and only one order fails");
    FUZZ_REQUIRE(status != WRP_OK || matches_snapshot(graph, first->after), "there is no race, and the order matters");
}

static void launch_as_child(run *current, wrp_graph *graph, const first_launch *first, race_verdict verdict) {
    restore_snapshot(graph, first->before);
    wrp_graph *parent = run_capture_as_child(current, graph);
    if (!parent) return;
    race_verdict of_parent = races_in_graph(current, parent);
    FUZZ_REQUIRE(verdict != RACE || of_parent != NO_RACE, "a parent hides its child's race");
    wrp_status status = launch(current, parent);
    FUZZ_REQUIRE(status == first->status, "a graph ends as '%s', and as a child as '%s'",
                 wrp_status_name(first->status), wrp_status_name(status));
    FUZZ_REQUIRE(matches_snapshot(graph, first->after), "a graph does other work as a child");
    wrp_graph_release(parent);
}

static void replay(run *current, wrp_graph *graph, race_verdict verdict) {
    first_launch first = {.before = take_snapshot(graph)};
    guard_empty_regions(graph, true);
    first.status = launch(current, graph);
    first.after = take_snapshot(graph);
    /* This one meets what the first has written. */
    launch(current, graph);
    /* Only now, since the engine checks more of memory that the host has reached. */
    restore_snapshot(graph, first.before);
    use_bindings(current, graph);
    launch_in_another_order(current, graph, &first, verdict);
    /* A parent takes that byte for part of the region. */
    guard_empty_regions(graph, false);
    launch_as_child(current, graph, &first, verdict);
    free(first.before);
    free(first.after);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    run current;
    run_begin(&current, data, size, limits_for_loading);
    wrp_file *file = run_open(&current);
    wrp_graph *graph = file ? run_load(&current, &current.desc, file) : NULL;
    race_verdict verdict = graph ? races_in_file(&current, file) : NO_VERDICT;
    if (graph) require_relocated(file, graph);
    wrp_file_release(file);
    if (graph) require_same_verdict(verdict, races_in_graph(&current, graph), "its graph");
    if (graph && is_quick_to_launch(&graph->plan.program)) replay(&current, graph, verdict);
    wrp_graph_release(graph);
    run_end(&current);
    return 0;
}
