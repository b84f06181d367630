/* Runs cases twice on the fixture's device, launched and traced, and compares all memory after each round. */
#ifndef UNIT_TRACED_CASES_H
#define UNIT_TRACED_CASES_H

#include "conformance/unit/trace_checks.h"

#include <glob.h>
#include <jansson.h>

/* The cases' arrays are all in C order, so a .npy ends with the binding's bytes. */
static inline void set_inputs(wrp_graph *graph, const char *folder, json_t *files) {
    const char *name;
    json_t *file;
    json_object_foreach (files, name, file) {
        wrp_binding_info binding = {.struct_size = sizeof binding};
        wrp_bytes input = contents(pool_format(&memory, "%s/%s", folder, json_string_value(file)));
        OK(wrp_graph_binding(graph, name, &binding, &err));
        OK(wrp_graph_set(graph, name, (const char *)input.data + input.size - binding.size, binding.size, &err));
    }
}

/* Turns each address in the graph's memory into its region's index and its offset. */
static inline void forget_addresses(wrp_graph *graph, uint8_t *bytes, size_t size) {
    for (uint64_t i = 0; i < wrp_graph_region_count(graph); i++) {
        wrp_region_info target = {.struct_size = sizeof target};
        OK(wrp_graph_region(graph, i, &target, &err));
        for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint32_t)) {
            uint64_t word;
            memcpy(&word, bytes + at, sizeof word);
            uint64_t offset = word - (uintptr_t)target.pointer, place = (i + 1) << 48 | offset;
            if (offset < target.size) memcpy(bytes + at, &place, sizeof place);
        }
    }
}

/* With each object's index in place of its handle, and no address. */
static inline wrp_bytes region_without_handles(pool *own, wrp_graph *graph, size_t index) {
    wrp_region_info region = {.struct_size = sizeof region};
    OK(wrp_graph_region(graph, index, &region, &err));
    uint8_t *bytes = pool_take(own, region.size, 1);
    OK(wrp_graph_read(graph, region.id, 0, bytes, region.size, &err));
    for (uint64_t i = 0; i < wrp_graph_object_count(graph); i++) {
        uint64_t handle = wrp_object_handle(wrp_graph_object(graph, i));
        for (uint8_t *at = bytes; (at = memmem(at, region.size - (size_t)(at - bytes), &handle, sizeof handle));)
            at = mempcpy(at, &i, sizeof i);
    }
    if (region.stores_pointers) forget_addresses(graph, bytes, region.size);
    return (wrp_bytes){bytes, region.size};
}

static inline void compare_trace_with_launch(const char *folder) {
    json_t *plan = json_load_file(pool_format(&memory, "%s/case.json", folder), 0, NULL), *round;
    wrp_graph *launched, *traced;
    size_t number;
    OK(wrp_graph_load(device, pool_format(&memory, "%s/graph", folder), &launched, &err));
    OK(wrp_graph_load(device, pool_format(&memory, "%s/graph", folder), &traced, &err));
    cr_assert(json_array_size(json_object_get(plan, "rounds")), "%s", folder);
    json_array_foreach (json_object_get(plan, "rounds"), number, round) {
        set_inputs(launched, folder, json_object_get(round, "set"));
        set_inputs(traced, folder, json_object_get(round, "set"));
        for (json_int_t i = json_integer_value(json_object_get(round, "launches")); i; i--) {
            OK(wrp_graph_launch(launched, NULL, &err));
            OK(trace_silently(traced));
        }
        for (size_t i = 0; i < wrp_graph_region_count(launched); i++) {
            pool own = {0};
            wrp_bytes want = region_without_handles(&own, launched, i), got = region_without_handles(&own, traced, i);
            cr_assert(memcmp(want.data, got.data, want.size) == 0, "%s, round %zu: region %zu", folder, number, i);
            pool_free(&own);
        }
    }
    wrp_graph_release(launched);
    wrp_graph_release(traced);
    json_decref(plan);
}

/* The pattern matches each case.json. Returns how many there were. */
static inline size_t compare_traces_with_launches(const char *pattern) {
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "%s", pattern);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        compare_trace_with_launch(
            pool_copy(&memory, found.gl_pathv[i], strlen(found.gl_pathv[i]) - strlen("/case.json")));
    globfree(&found);
    return count;
}

#endif
