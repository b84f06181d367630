/* A small graph on a source module, for the fixture's device. */
#ifndef UNIT_SOURCE_GRAPH_H
#define UNIT_SOURCE_GRAPH_H

#include "conformance/unit/harness.h"

#define ADDING_SOURCE                                                  \
    "#include \"wrp_kernel.h\"\n"                                      \
    "#define TARGET \\\n"                                              \
    "    WRP_AT(int32_t, target, tid[0])\n"                            \
    "WRP_KERNEL(add, 1, (wrp_array, target), (int32_t, amount)) {\n"   \
    "    TARGET += amount;\n"                                          \
    "}\n"                                                              \
    "WRP_BACKWARD(add, 1, (wrp_array, target), (int32_t, amount)) {\n" \
    "    TARGET += 100 * adj_amount;\n"                                \
    "} // the end\n"

/* "total" starts at 5, and each launch adds 2 forward and 300 backward. Returns the path. */
static inline const char *save_adding(wrp_module *module, const char *name) {
    wrp_view total = INTS(5);
    wrp_arg args[] = {wrp_arg_array(total), wrp_arg_i32(2)}, adjoints[] = {wrp_arg_array(total), wrp_arg_i32(3)};
    begin();
    OK(launch_1d(module, "add", 1, args, 2, &err));
    OK(wrp_launch(stream,
                  &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = "add", .flags = WRP_LAUNCH_BACKWARD,
                             .extents = {1}, .args = args, .arg_count = 2, .adjoints = adjoints),
                  &err));
    OK(wrp_capture_bind(stream, "total", total, &err));
    OK(wrp_graph_save(end(), in_scratch(name), NULL, &err));
    return in_scratch(name);
}

static inline int32_t total_after_launch(wrp_graph *graph) {
    OK(wrp_graph_launch(graph, NULL, &err));
    return get_int(graph, "total");
}

static inline wrp_status try_load(const char *path) {
    wrp_graph *graph;
    wrp_status status = wrp_graph_load(device, path, &graph, &err);
    wrp_graph_release(graph);
    return status;
}

static inline wrp_status try_text(const char *text) {
    return try_source((wrp_bytes){text, strlen(text)}, &(wrp_module *){NULL});
}

#endif
