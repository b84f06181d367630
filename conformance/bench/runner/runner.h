/* libwrp's side of the benchmarks. Each verb takes the arguments of a request, and returns the reply. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include "wrp.h"

#include <jansson.h>

// clang-format off
#define BENCH_VERBS(X) \
    X(describe) X(validate) X(load) X(launch) X(save) X(get) \
    X(record) X(floor_of_calls) X(floor_of_copying) X(floor_of_filling) X(floor_of_adding) X(floor_of_reading)
// clang-format on

#define BENCH_DECLARE(name) json_t *verb_##name(const json_t *args);
BENCH_VERBS(BENCH_DECLARE)
#undef BENCH_DECLARE

extern wrp_device *the_device;
extern wrp_graph *the_graph; /* the last that was loaded or recorded */
extern wrp_error the_error;

/* Both end the process on a failure. */
void must(wrp_status status);
void *touched_memory(size_t size);

void replace_graph(wrp_graph *next);
/* The median seconds of so many calls. */
json_t *time_calls(size_t count, void (*work)(void *user), void *user);

static inline const char *text_at(const json_t *args, size_t index) {
    return json_string_value(json_array_get(args, index));
}

static inline size_t number_at(const json_t *args, size_t index) {
    return (size_t)json_integer_value(json_array_get(args, index));
}

#endif
