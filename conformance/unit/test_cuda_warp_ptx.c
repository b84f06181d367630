/* Kernels that Warp has compiled to PTX must reach the driver with the parameters that Warp itself packs for them, in
 * the sizes that the PTX declares, and with the right grid. conformance/warp/ptx_launches has the launches. */
#include "conformance/unit/cuda_harness.h"
#include "conformance/unit/report.h"
#include "conformance/unit/warp_harness.h"
#include "conformance/unit/wire.h"

#include <fnmatch.h>

/* Places in a launch record. */
enum {
    RECORD_SIZE_AT = 4,
    BLOCK_SIZE_AT = 48,
    LOOPING_AT = 56,
    CLUSTER_SIZE_AT = 61,
    NAME_SIZES_AT = 64,
    TAIL_AT = 80,
    ARGUMENT_ENTRY_SIZE = 16
};

/* Places in the capture. */
enum {
    SCALARS = 0,
    BOUNDED = 8,
    LEAN_WITH_ROWS = 13,
    CLUSTERED = 16,
    LAUNCH_COUNT = 19
};

typedef struct seen_launch {
    const char *name;
    uint32_t grid[3], block[3];
    LIST(wrp_bytes) params;
} seen_launch;

static LIST(seen_launch) seen;
static json_t *expected;

static void note_launch(const wrp_model_launch *launch) {
    seen_launch *copy = APPEND(&memory, seen);
    copy->name = pool_format(&memory, "%s", launch->name);
    memcpy(copy->grid, launch->grid, sizeof copy->grid);
    memcpy(copy->block, launch->block, sizeof copy->block);
    for (size_t i = 0; i < launch->param_count; i++)
        *APPEND(&memory, copy->params) =
            (wrp_bytes){pool_copy(&memory, launch->params[i], launch->param_sizes[i]), launch->param_sizes[i]};
}

static uint64_t number_in(const json_t *list, size_t index) {
    return (uint64_t)json_integer_value(json_array_get(list, index));
}

/* An address in one of Warp's arrays becomes the same place in the graph's. Any other word stays. */
static uint64_t moved_to(wrp_graph *graph, uint64_t word) {
    const char *name;
    json_t *span;
    json_object_foreach (json_object_get(expected, "memory"), name, span) {
        void *start;
        OK(wrp_graph_pointer(graph, name, &start, NULL, &err));
        if (word - number_in(span, 0) < number_in(span, 1)) return (uintptr_t)start + word - number_in(span, 0);
    }
    return word;
}

static bool is_parameter(wrp_graph *graph, wrp_bytes got, const json_t *packed) {
    size_t size = json_array_size(packed);
    uint8_t *wanted = pool_take(&memory, size, 1);
    for (size_t i = 0; i < size; i++) wanted[i] = (uint8_t)number_in(packed, i);
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, wanted + at, sizeof word);
        memcpy(wanted + at, &(uint64_t){moved_to(graph, word)}, sizeof word);
    }
    return got.size == size && memcmp(got.data, wanted, size) == 0;
}

static const char *difference_in(wrp_graph *graph, const seen_launch *got, const json_t *wanted) {
    const json_t *grid = json_object_get(wanted, "grid"), *params = json_object_get(wanted, "parameters");
    if (fnmatch(pool_format(&memory, "%s_????????_cuda_kernel_%s", text_of(wanted, "kernel"), text_of(wanted, "way")),
                got->name, 0))
        return pool_format(&memory, "it is %s", got->name);
    if (got->grid[0] != number_in(grid, 0) || got->grid[1] != number_in(grid, 1) || got->grid[2] != number_in(grid, 2))
        return pool_format(&memory, "its grid is %u x %u x %u", got->grid[0], got->grid[1], got->grid[2]);
    if (got->block[0] != number_of(wanted, "block") || got->block[1] != 1 || got->block[2] != 1)
        return pool_format(&memory, "its block is %u x %u x %u", got->block[0], got->block[1], got->block[2]);
    if (got->params.count != json_array_size(params))
        return pool_format(&memory, "it has %zu parameters", got->params.count);
    for (size_t i = 0; i < got->params.count; i++)
        if (!is_parameter(graph, got->params.items[i], json_array_get(params, i)))
            return pool_format(&memory, "parameter %zu differs", i);
    return NULL;
}

/* Launches the graph. Empty if the driver saw what it should. */
static const char *first_difference(wrp_graph *graph) {
    const json_t *launches = json_object_get(expected, "launches");
    seen.count = 0;
    OK(wrp_graph_launch(graph, NULL, &err));
    OK(wrp_stream_synchronize(stream, &err));
    cr_assert_eq(json_array_size(launches), LAUNCH_COUNT);
    cr_assert_eq(seen.count, LAUNCH_COUNT);
    for (size_t i = 0; i < seen.count; i++) {
        const char *difference = difference_in(graph, &seen.items[i], json_array_get(launches, i));
        if (difference) return pool_format(&memory, "launch %zu: %s", i, difference);
    }
    return "";
}

static size_t record_of(wrp_bytes file, size_t launch) {
    size_t at = section_offset(file, 2) + sizeof(uint32_t);
    while (launch--) at += word_at(file, at + RECORD_SIZE_AT);
    return at;
}

static wrp_bytes with_neighbours_swapped(wrp_bytes file, size_t launch, size_t argument) {
    size_t record = record_of(file, launch);
    uint32_t name_sizes = word_at(file, record + NAME_SIZES_AT);
    size_t at = record + TAIL_AT + (name_sizes & UINT16_MAX) + (name_sizes >> 16) + argument * ARGUMENT_ENTRY_SIZE;
    const uint8_t *entries = (const uint8_t *)file.data + at;
    return patched(file, at,
                   JOIN({entries + ARGUMENT_ENTRY_SIZE, ARGUMENT_ENTRY_SIZE}, {entries, ARGUMENT_ENTRY_SIZE}));
}

/* In place of Warp's, so that it has its modules. */
static const char *put_capture(wrp_bytes file) {
    put_file(in_scratch("cuda.wrp"), file);
    return in_scratch("cuda.wrp");
}

static void expect_refused(wrp_bytes file, const char *words) {
    wrp_graph *graph;
    cr_assert_neq(wrp_graph_load(device, put_capture(file), &graph, &err), WRP_OK, "it loads, though %s", words);
    CONTAINS(err.message, words);
}

static void expect_wrong_launches_noticed(wrp_bytes file) {
    /* An i32 and an f32, which no size tells apart. */
    cr_assert_str_eq(first_difference(load(put_capture(with_neighbours_swapped(file, SCALARS, 6)))),
                     "launch 0: parameter 7 differs");
    cr_assert_str_eq(
        first_difference(load(put_capture(patched(file, record_of(file, LEAN_WITH_ROWS) + LOOPING_AT, WORDS(1))))),
        "launch 13: its grid is 196609 x 1 x 1");
    expect_refused(with_neighbours_swapped(file, SCALARS, 0), "argument 0 has 8 bytes, and the kernel takes 1");
    expect_refused(patched(file, record_of(file, BOUNDED) + BLOCK_SIZE_AT, WORDS(65)), "may have 64 threads, not 65");
    expect_refused(patched(file, record_of(file, CLUSTERED) + CLUSTER_SIZE_AT, (wrp_bytes){"\2", 1}),
                   "compiled for clusters of 4 blocks, not 2");
}

/* One test, since compiling takes Warp some seconds. */
TEST(cuda_warp_ptx, each_launch_reaches_the_driver_as_its_kernel_declares) {
    skip_without_warp();
    EXITS(0, "", "PYTHONPATH=conformance/warp CUDA_VISIBLE_DEVICES= \"$WARP_FOR_TESTS\" -m ptx_launches $T");
    expected = read_report("expected.json");
    set_up_cuda();
    MODEL_CONTROL(wrp_model_on_kernel_without_twin)(note_launch);
    wrp_graph *graph = load(in_scratch("cuda.wrp"));
    cr_assert_str_eq(first_difference(graph), "");
    cr_assert_str_eq(first_difference(saved_and_loaded(graph)), "");
    expect_wrong_launches_noticed(contents(in_scratch("cuda.wrp")));
    tear_down_cuda();
    json_decref(expected);
}
