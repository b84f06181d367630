#include "fuzz/loader/loading.h"

#include "engine/format/file.h"
#include "engine/graph/graph.h"
#include "fuzz/loader/faults.h"

const wrp_limits limits_for_loading = {
    .struct_size = sizeof(wrp_limits), .loop_turns = 3, .region_bytes = 64 << 10, .handles = 256};

static wrp_status expected_of_load(const wrp_program *program) {
    size_t sources = 0;
    WRP_EACH (module, program->modules) sources += module->is_source;
    bool runs_anywhere = sources && sources == program->modules.count;
    return program->target != WRP_TARGET_CPU && !runs_anywhere ? WRP_MISMATCH : sources ? WRP_UNSUPPORTED : WRP_OK;
}

wrp_graph *run_load(run *current, const wrp_file_desc *desc, const wrp_file *validated) {
    /* A capture has its device's limits. */
    wrp_limits limits = WRP_SIZED(wrp_limits, .loop_turns = desc->limits->loop_turns);
    wrp_device_options options = WRP_SIZED(wrp_device_options, .limits = &limits, .allocator = &faulty_allocator,
                                           .cache_dir = "/unused", .compiler = "unused");
    wrp_device *device;
    wrp_graph *graph;
    FUZZ_REQUIRE(wrp_device_open(&options, &device, &current->err) == WRP_OK, "no device: %s", current->err.message);
    wrp_status status = RUN_STEP(current, STEP_LOAD, wrp_graph_load_from(device, desc, &graph, &current->err));
    wrp_device_release(device);
    FUZZ_REQUIRE(status == expected_of_load(&validated->program) || current->met_fault,
                 "a valid file loads as '%s': %s", wrp_status_name(status), current->err.message);
    return graph;
}

static wrp_status launch_child(wrp_stream *stream, void *child, wrp_error *err) {
    return wrp_graph_launch(child, stream, err);
}

/* Stand-in modules are all the same code, and so one module in a capture. */
static bool have_kernels_that_clash(const wrp_program *program) {
    WRP_EACH (kernel, program->kernels)
        for (const wrp_kernel_entry *other = program->kernels.items; other < kernel; other++)
            if (!strcmp(kernel->key, other->key) && (strcmp(kernel->forward_symbol, other->forward_symbol) != 0 ||
                                                     strcmp(kernel->backward_symbol, other->backward_symbol) != 0))
                return true;
    return false;
}

wrp_graph *run_capture_as_child(run *current, wrp_graph *child) {
    wrp_stream *stream = wrp_device_stream(child->plan.device);
    wrp_graph *parent;
    wrp_status status =
        RUN_STEP(current, STEP_CHILD, wrp_capture(stream, NULL, launch_child, child, &parent, &current->err));
    wrp_status wanted = have_kernels_that_clash(&child->plan.program) ? WRP_UNSUPPORTED : WRP_OK;
    FUZZ_REQUIRE(status == wanted || current->met_fault, "capturing a loaded graph ends as '%s': %s",
                 wrp_status_name(status), current->err.message);
    FUZZ_REQUIRE(!parent || !wrp_graph_binding_count(parent), "a parent has its child's names");
    return parent;
}
