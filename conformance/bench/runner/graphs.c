/* The verbs on files and graphs. */
#include "conformance/bench/runner/runner.h"
#include "oracle/support/clock.h"
#include "oracle/support/disk.h"

json_t *verb_describe(const json_t *args) {
    (void)args;
    return json_sprintf("libwrp %s on %s", wrp_version(), wrp_device_description(the_device));
}

/* PATH */
json_t *verb_validate(const json_t *args) {
    wrp_file *file;
    double start = seconds_now();
    must(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = text_at(args, 0)), &file, &the_error));
    double seconds = seconds_now() - start;
    wrp_file_release(file);
    return json_real(seconds);
}

/* PATH */
json_t *verb_load(const json_t *args) {
    replace_graph(NULL);
    double start = seconds_now();
    must(wrp_graph_load(the_device, text_at(args, 0), &the_graph, &the_error));
    return json_real(seconds_now() - start);
}

static void launch(void *unused) {
    (void)unused;
    must(wrp_graph_launch(the_graph, NULL, &the_error));
}

/* COUNT */
json_t *verb_launch(const json_t *args) {
    return time_calls(number_at(args, 0), launch, NULL);
}

/* PATH */
json_t *verb_save(const json_t *args) {
    double start = seconds_now();
    must(wrp_graph_save(the_graph, text_at(args, 0), NULL, &the_error));
    return json_real(seconds_now() - start);
}

/* BINDING, PATH */
json_t *verb_get(const json_t *args) {
    void *contents;
    uint64_t size;
    must(wrp_graph_pointer(the_graph, text_at(args, 0), &contents, &size, &the_error));
    return json_boolean(write_file(text_at(args, 1), &(wrp_bytes){contents, size}, 1));
}
