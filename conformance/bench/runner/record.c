/* Graphs of any size, for seeing how costs grow. */
#include "conformance/bench/runner/runner.h"
#include "oracle/support/clock.h"

#include <stdlib.h>

static void add_one(wrp_stream *stream, wrp_module *module, wrp_view to) {
    wrp_arg args[] = {wrp_arg_array(to), wrp_arg_i32(1)};
    must(wrp_launch(
        stream,
        &WRP_SIZED(wrp_launch_desc, .module = module, .kernel = "add", .extents = {1}, .args = args, .arg_count = 2),
        &the_error));
}

/* OPERATIONS, REGIONS, BINDINGS, REGION_SIZE, and optionally MODULE. Operations and bindings take the regions in turn.
 * An operation is a fill, or with a module every other one is a launch. The time runs from the capture's begin to its
 * end. */
json_t *verb_record(const json_t *args) {
    size_t op_count = number_at(args, 0), region_count = number_at(args, 1), binding_count = number_at(args, 2);
    wrp_stream *stream = wrp_device_stream(the_device);
    wrp_module *module = NULL;
    replace_graph(NULL);
    if (text_at(args, 4))
        must(wrp_module_load(the_device, &WRP_SIZED(wrp_module_desc, .path = text_at(args, 4)), &module, &the_error));
    wrp_buffer **buffers = touched_memory(region_count * sizeof(wrp_buffer *));
    for (size_t i = 0; i < region_count; i++) {
        must(wrp_alloc(stream, number_at(args, 3), 0, &buffers[i], &the_error));
        must(wrp_fill_byte(stream, wrp_view_of(buffers[i], WRP_U8), 1, &the_error));
    }

    double start = seconds_now();
    must(wrp_capture_begin(stream, NULL, &the_error));
    for (size_t i = 0; region_count && i < op_count; i++) {
        wrp_view view = wrp_view_of(buffers[i % region_count], WRP_I32);
        if (module && i % 2)
            add_one(stream, module, view);
        else
            must(wrp_fill_byte(stream, view, (uint8_t)i, &the_error));
    }
    for (size_t i = 0; region_count && i < binding_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "b%zu", i);
        must(wrp_capture_bind(stream, name, wrp_view_of(buffers[i % region_count], WRP_I32), &the_error));
    }
    must(wrp_capture_end(stream, &the_graph, &the_error));
    double seconds = seconds_now() - start;

    for (size_t i = 0; i < region_count; i++) wrp_buffer_release(buffers[i]);
    free(buffers);
    wrp_module_release(module);
    return json_real(seconds);
}
