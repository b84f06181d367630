/* What one thread takes for the part of each work that no engine can avoid. Each verb's first argument is how many
 * times to measure. */
#include "conformance/bench/runner/runner.h"
#include "engine/cpu/exec.h"
#include "engine/graph/graph.h"

#include <stdlib.h>

typedef struct work {
    size_t size;
    uint8_t *dst, *src;
} work;

/* So that a compiler keeps work whose result nothing reads. */
static void keep(const void *memory) {
    __asm__ volatile("" : : "r"(memory) : "memory");
}

static void call_kernel(void *count) {
    const wrp_cpu_call call = the_graph->exec->calls[0];
    for (size_t left = *(size_t *)count; left; left--) call.forward(call.bounds, call.args);
}

/* TIMES, CALLS: the first launch of the graph, from a bare loop and with one block of arguments. */
json_t *verb_floor_of_calls(const json_t *args) {
    return time_calls(number_at(args, 0), call_kernel, &(size_t){number_at(args, 1)});
}

static json_t *time_on_memory(const json_t *args, void (*does)(void *user)) {
    size_t size = number_at(args, 1);
    work on = {size, touched_memory(size), touched_memory(size)};
    json_t *seconds = time_calls(number_at(args, 0), does, &on);
    free(on.dst);
    free(on.src);
    return seconds;
}

static void copy(void *user) {
    const work *on = user;
    keep(memcpy(on->dst, on->src, on->size));
}

static void fill(void *user) {
    const work *on = user;
    keep(memset(on->dst, 7, on->size));
}

static void add_in_order(void *user) {
    const work *on = user;
    float total = 0;
    for (size_t i = 0; i < on->size / sizeof total; i++) total += ((const float *)on->src)[i];
    keep(memcpy(on->dst, &total, sizeof total));
}

/* TIMES, BYTES, for each of these three. */
json_t *verb_floor_of_copying(const json_t *args) {
    return time_on_memory(args, copy);
}

json_t *verb_floor_of_filling(const json_t *args) {
    return time_on_memory(args, fill);
}

json_t *verb_floor_of_adding(const json_t *args) {
    return time_on_memory(args, add_in_order);
}

static void read_through(void *path) {
    static char piece[256 << 10];
    FILE *stream = fopen(path, "rbe");
    if (!stream) abort();
    while (fread(piece, 1, sizeof piece, stream) == sizeof piece) continue;
    fclose(stream);
}

/* TIMES, PATH: reading the file, and keeping none of it. */
json_t *verb_floor_of_reading(const json_t *args) {
    return time_calls(number_at(args, 0), read_through, (void *)text_at(args, 1));
}
