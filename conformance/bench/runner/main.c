/* Answers each line of its input, a JSON list of a verb and its arguments, with a line of JSON. */
#include "conformance/bench/median.h"
#include "conformance/bench/runner/runner.h"
#include "oracle/support/clock.h"

#include <string.h>

wrp_device *the_device;
wrp_graph *the_graph;
wrp_error the_error;

static _Noreturn void give_up(const char *why) {
    fprintf(stderr, "bench-runner: %s\n", why);
    exit(1);
}

void must(wrp_status status) {
    if (status != WRP_OK) give_up(the_error.message);
}

void *touched_memory(size_t size) {
    void *memory = malloc(size + 1);
    if (!memory) give_up("out of memory");
    return memset(memory, 1, size);
}

void replace_graph(wrp_graph *next) {
    wrp_graph_release(the_graph);
    the_graph = next;
}

json_t *time_calls(size_t count, void (*work)(void *user), void *user) {
    double *seconds = touched_memory(count * sizeof *seconds);
    for (size_t i = 0; i < count; i++) {
        double start = seconds_now();
        work(user);
        seconds[i] = seconds_now() - start;
    }
    json_t *median = json_real(median_of(seconds, count));
    free(seconds);
    return median;
}

static json_t *answer(json_t *request) {
    const char *verb = text_at(request, 0);
    json_t *args = json_array_get(request, 1);
#define DISPATCH(name) \
    if (verb && strcmp(verb, #name) == 0) return verb_##name(args);
    BENCH_VERBS(DISPATCH)
    give_up("there is no such verb");
}

int main(void) {
    must(wrp_device_open(NULL, &the_device, &the_error));
    for (json_t *request; (request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(request)) {
        json_t *reply = answer(request);
        json_dumpf(reply, stdout, JSON_ENCODE_ANY);
        json_decref(reply);
        putchar('\n');
        fflush(stdout);
    }
    replace_graph(NULL);
    wrp_device_release(the_device);
    return 0;
}
