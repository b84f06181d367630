#include "fuzz/targets/replay/stored.h"

#include "engine/format/file.h"
#include "engine/graph/graph.h"
#include "engine/ops/handles.h"
#include "fuzz/support/target.h"
#include "wrp_kernel.h"

static uint64_t number_in_file(const wrp_file *file, wrp_ref place) {
    uint64_t number;
    wrp_error err;
    FUZZ_REQUIRE(wrp_file_read(file, file->program.regions.items[place.region].id, place.offset, &number, sizeof number,
                               &err) == WRP_OK,
                 "a region cannot be read: %s", err.message);
    return number;
}

/* The number is not 0. */
static wrp_ref target_of(const wrp_program *program, uint64_t number) {
    wrp_ref target = {0, number - 1};
    WRP_EACH (region, program->regions) {
        if (target.offset < region->size) return target;
        target = (wrp_ref){target.region + 1, target.offset - region->size};
    }
    FUZZ_FAIL("the stored pointer %" PRIu64 " leads past the last region", number);
}

static uint64_t relocated(const wrp_file *file, const wrp_graph *graph, wrp_ref place) {
    uint64_t number = number_in_file(file, place);
    if (!number) return 0;
    if (wrp_holds_pointer(&file->program, place))
        return (uintptr_t)wrp_plan_address(&graph->plan, target_of(&file->program, number));
    FUZZ_REQUIRE(number <= wrp_graph_object_count(graph), "the stored handle %" PRIu64 " is no object's", number);
    return wrp_object_handle(wrp_graph_object(graph, number - 1));
}

static void require_array_inside(const wrp_file *file, const wrp_plan *plan, wrp_ref place) {
    wrp_array array;
    if (!wrp_fits(place.offset, sizeof array, file->program.regions.items[place.region].size)) return;
    memcpy(&array, wrp_plan_address(plan, place), sizeof array);
    wrp_ref grad = {place.region, place.offset + offsetof(wrp_array, grad)};
    FUZZ_REQUIRE(!array.grad || wrp_holds_pointer(&file->program, grad), "a stored array's gradient is no address");
    double reaches[2] = {0, 0};
    for (int axis = 0; axis < WRP_MIN(array.rank, WRP_MAX_RANK); axis++) {
        if (array.shape[axis] <= 0) return;
        reaches[array.strides[axis] > 0] += (double)(array.shape[axis] - 1) * array.strides[axis];
    }
    for (wrp_ref pointer = place; pointer.offset <= grad.offset; pointer.offset += sizeof(void *)) {
        uint64_t number = wrp_holds_pointer(&file->program, pointer) ? number_in_file(file, pointer) : 0;
        if (!number) continue;
        wrp_ref target = target_of(&file->program, number);
        FUZZ_REQUIRE((double)target.offset + reaches[0] >= 0 &&
                         (double)target.offset + reaches[1] < (double)file->program.regions.items[target.region].size,
                     "a stored array leaves its region");
    }
}

void require_relocated(const wrp_file *file, const wrp_graph *graph) {
    const wrp_program *program = &file->program;
    WRP_EACH (place, program->handles) {
        uint64_t word;
        memcpy(&word, wrp_plan_address(&graph->plan, *place), sizeof word);
        FUZZ_REQUIRE(word == relocated(file, graph, *place),
                     "a stored handle or pointer does not lead where its file says");
    }
    WRP_EACH (slot, program->slots)
        for (uint64_t i = 0; slot->starts_arrays && i < wrp_slot_count(program, slot); i++)
            require_array_inside(file, &graph->plan,
                                 (wrp_ref){slot->first.region, slot->first.offset + i * slot->step});
}
