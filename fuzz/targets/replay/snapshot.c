#include "fuzz/targets/replay/snapshot.h"

#include "engine/graph/graph.h"
#include "fuzz/support/target.h"

#include <stdlib.h>

static uint8_t *memory_of(const wrp_graph *graph, const wrp_region *region) {
    return graph->plan.placements.items[region - graph->plan.program.regions.items].address;
}

size_t place_in_snapshot(const wrp_graph *graph, uint64_t region_id) {
    size_t place = 0;
    WRP_EACH (region, graph->plan.program.regions) {
        if (region->id == region_id) break;
        place += region->size;
    }
    return place;
}

uint8_t *take_snapshot(const wrp_graph *graph) {
    /* No region has the id 0. */
    uint8_t *snapshot = malloc(place_in_snapshot(graph, 0) + 1), *end = snapshot;
    FUZZ_REQUIRE(snapshot, "no memory for a snapshot");
    WRP_EACH (region, graph->plan.program.regions) end = mempcpy(end, memory_of(graph, region), region->size);
    return snapshot;
}

void restore_snapshot(const wrp_graph *graph, const uint8_t *snapshot) {
    WRP_EACH (region, graph->plan.program.regions) {
        memcpy(memory_of(graph, region), snapshot, region->size);
        snapshot += region->size;
    }
}

bool matches_snapshot(const wrp_graph *graph, const uint8_t *snapshot) {
    WRP_EACH (region, graph->plan.program.regions) {
        if (memcmp(memory_of(graph, region), snapshot, region->size) != 0) return false;
        snapshot += region->size;
    }
    return true;
}
