#include "fuzz/loader/loading.h"

#include "engine/format/file.h"
#include "fuzz/loader/faults.h"

const wrp_limits limits_for_loading = {
    .struct_size = sizeof(wrp_limits), .loop_turns = 3, .region_bytes = 64 << 10, .handles = 256};

wrp_graph *run_load(run *current, const wrp_file_desc *desc, const wrp_file *validated) {
    wrp_device_options options =
        WRP_SIZED(wrp_device_options, .allocator = &faulty_allocator, .cache_dir = "/unused", .compiler = "unused");
    wrp_device *device;
    wrp_graph *graph;
    FUZZ_REQUIRE(wrp_device_open(&options, &device, &current->err) == WRP_OK, "no device: %s", current->err.message);
    wrp_status status = RUN_STEP(current, STEP_LOAD, wrp_graph_load_from(device, desc, &graph, &current->err));
    wrp_device_release(device);
    wrp_status wanted = validated->program.target == WRP_TARGET_CPU ? WRP_OK : WRP_MISMATCH;
    FUZZ_REQUIRE(status == wanted || current->met_fault, "a valid file loads as '%s': %s", wrp_status_name(status),
                 current->err.message);
    return graph;
}
