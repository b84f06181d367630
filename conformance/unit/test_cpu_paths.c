/* The choice of vectors and threads. workloads/cpu_paths.c holds each path to the reference model. */
#include "conformance/unit/harness.h"

#include "oracle/case/contents.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct pair {
    int64_t key;
    int32_t value;
} pair;

static int by_key_and_value(const void *left, const void *right) {
    const pair *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->value - b->value;
}

static void reopen_with(uint64_t vector_bits, uint64_t threads) {
    reopen_device((wrp_device_options){.vector_bits = vector_bits, .threads = threads});
}

static wrp_view wrapped(void *data, size_t size, wrp_type type, wrp_buffer **buffer) {
    OK(wrp_buffer_wrap(device, data, size, NULL, NULL, buffer, &err));
    return wrp_view_of(*buffer, type);
}

/* Of any length up to 64 bits, and crowded towards a few, so that buckets come out uneven. */
static int64_t random_key(uint64_t *state, uint64_t style) {
    uint64_t bits = next_random(state), dice = next_random(state);
    return (int64_t)(style % 2 && dice % 64 ? bits % 5000 : bits & UINT64_MAX << style % 23) >> style % 61;
}

/* Returns both arrays, with their scratch halves. */
static wrp_bytes sort_and_check(uint64_t seed, size_t count) {
    size_t size = 2 * count * (sizeof(int64_t) + sizeof(int32_t));
    int64_t *keys = pool_take(&memory, size, 1);
    int32_t *values = (int32_t *)(keys + 2 * count);
    pair *wanted = pool_take(&memory, count, sizeof *wanted);
    uint64_t state = seed, style = next_random(&state);
    for (size_t i = 0; i < count; i++) wanted[i] = (pair){keys[i] = random_key(&state, style), values[i] = (int32_t)i};
    qsort(wanted, count, sizeof *wanted, by_key_and_value);
    wrp_buffer *buffers[2];
    wrp_radix_sort_desc sort = WRP_SIZED(wrp_radix_sort_desc, .count = count,
                                         .keys = wrapped(keys, 2 * count * sizeof *keys, WRP_I64, &buffers[0]),
                                         .values = wrapped(values, 2 * count * sizeof *values, WRP_I32, &buffers[1]));
    OK(wrp_radix_sort(stream, &sort, &err));
    wrp_buffer_release(buffers[0]);
    wrp_buffer_release(buffers[1]);
    size_t right = 0;
    while (right < count && keys[right] == wanted[right].key && values[right] == wanted[right].value) right++;
    cr_assert_eq(right, count, "seed %d: pair %zu of %zu", (int)seed, right, count);
    return (wrp_bytes){keys, size};
}

TEST(cpu_paths, every_path_sorts_rightly_and_leaves_the_same_scratch) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        uint64_t state = ~seed;
        size_t count = 1 + next_random(&state) % (seed < 6 ? 120000 : seed < 30 ? 5000 : 200);
        reopen_with(128, 1);
        wrp_bytes plain = sort_and_check(seed, count);
        for (uint64_t bits = 256; bits <= 512; bits *= 2) {
            reopen_with(bits, bits / 128);
            cr_assert(memcmp(plain.data, sort_and_check(seed, count).data, plain.size) == 0, "seed %d", (int)seed);
        }
    }
}

TEST(cpu_paths, options_come_before_variables_and_wrong_ones_are_refused) {
    wrp_device *other;
    setenv("WRP_VECTOR_BITS", "128", true);
    setenv("WRP_THREADS", "3", true);
    reopen_with(0, 0);
    CONTAINS(wrp_device_description(device), "128-bit vectors, 3 threads");
    reopen_with(0, 1000);
    CONTAINS(wrp_device_description(device), "16 threads");
    REFUSED(wrp_device_open(&WRP_SIZED(wrp_device_options, .vector_bits = 200), &other, &err), WRP_INVALID_ARGUMENT,
            "is 200; use 128, 256 or 512");
    setenv("WRP_THREADS", "-2", true);
    REFUSED(wrp_device_open(NULL, &other, &err), WRP_INVALID_ARGUMENT, "WRP_THREADS is '-2'");
    unsetenv("WRP_THREADS");
    EXITS(2, "WRP_THREADS is 'abc'", "WRP_THREADS=abc $WRP check --count 1 --modes eager");
}

TEST(cpu_paths, a_large_copy_that_comes_to_overlap_reads_its_source_first) {
    enum {
        COUNT = 1 << 20
    };
    int32_t *numbers = pool_take(&memory, COUNT + 1, sizeof *numbers);
    for (int32_t i = 0; i <= COUNT; i++) numbers[i] = i;
    reopen_with(0, 4);
    wrp_buffer *both;
    wrp_view dst = int_buffer(numbers, COUNT), src = int_buffer(numbers, COUNT),
             all = wrapped(numbers, (COUNT + 1) * sizeof *numbers, WRP_I32, &both);
    begin();
    OK(wrp_copy(stream, dst, src, &err));
    OK(wrp_capture_bind(stream, "dst", dst, &err));
    OK(wrp_capture_bind(stream, "src", src, &err));
    wrp_graph *graph = end();
    OK(wrp_graph_rebind(graph, "dst", wrp_view_slice(all, 0, 1, COUNT, 1), &err));
    OK(wrp_graph_rebind(graph, "src", wrp_view_slice(all, 0, 0, COUNT, 1), &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    wrp_buffer_release(both);
    int32_t right = 0;
    while (right < COUNT && numbers[right + 1] == right) right++;
    cr_assert_eq(right, COUNT);
}

static int thread_count(void) {
    int count = 0;
    DIR *listing = opendir("/proc/self/task");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) count += entry->d_name[0] != '.';
    if (listing) closedir(listing);
    return count;
}

enum {
    PAIRS = 1 << 19
};

/* It scans ones, and sorts the totals backwards: afterwards the last value is 1. */
static wrp_graph *large_graph(wrp_view *last_value) {
    wrp_view keys = int_buffer(pool_take(&memory, 2LL * PAIRS, 4), 2LL * PAIRS),
             values = int_buffer(pool_take(&memory, 2LL * PAIRS, 4), 2LL * PAIRS);
    begin();
    OK(wrp_fill(stream, keys, &(int32_t){-1}, 4, &err));
    OK(wrp_fill(stream, values, &(int32_t){1}, 4, &err));
    OK(wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = keys, .src = keys), &err));
    OK(wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = values, .src = values, .flags = WRP_SCAN_INCLUSIVE), &err));
    OK(wrp_radix_sort(stream, &WRP_SIZED(wrp_radix_sort_desc, .keys = keys, .values = values, .count = PAIRS), &err));
    *last_value = wrp_view_slice(values, 0, PAIRS - 1, 1, 1);
    return end();
}

TEST(cpu_paths, helpers_start_with_the_first_large_graph_and_never_in_a_launch) {
    int before = thread_count();
    wrp_view last_value;
    reopen_with(0, 4);
    OK(wrp_graph_launch(load(CORPUS "radix_sort/graph"), NULL, &err));
    cr_assert_eq(thread_count(), before);
    wrp_graph *graph = large_graph(&last_value);
    cr_assert_eq(thread_count(), before + 3);
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(thread_count(), before + 3);
    cr_assert_eq(peek(last_value, 0), 1);
    reopen_with(0, 1);
    OK(wrp_graph_launch(large_graph(&last_value), NULL, &err));
    /* A joined thread is listed a moment longer. */
    for (int tries = 0; tries < 1000 && thread_count() != before; tries++) usleep(1000);
    cr_assert_eq(thread_count(), before);
}

TEST(cpu_paths, a_child_of_fork_launches_and_closes_without_the_helpers) {
    wrp_view last_value;
    reopen_with(0, 4);
    wrp_graph *graph = large_graph(&last_value);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool is_right = wrp_graph_launch(graph, NULL, NULL) == WRP_OK && peek(last_value, 0) == 1;
        reopen_with(0, 1);
        _exit(!is_right);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                     void (*)(const volatile void *)) __attribute__((weak));
static atomic_long mallocs;

static void count_malloc(const volatile void *block, size_t size) {
    (void)block, (void)size;
    mallocs++;
}

static void ignore_free(const volatile void *block) {
    (void)block;
}

/* The oracle counts what each workload's launches take from the device's allocator. This counts the C library's too. */
TEST(cpu_paths, a_launch_calls_no_malloc_on_any_thread) {
    if (!__sanitizer_install_malloc_and_free_hooks) cr_skip_test("it counts with a sanitizer's hooks");
    wrp_view last_value;
    reopen_with(0, 3);
    wrp_graph *graphs[] = {large_graph(&last_value),           load(CORPUS "fem_poisson/graph"),
                           load(CORPUS "bsr_transpose/graph"), load(CORPUS "segmented_sort/graph"),
                           load(CORPUS "mesh_queries/graph"),  load(CORPUS "tile_backward/graph")};
    OK(wrp_graph_launch(graphs[0], NULL, &err));
    cr_assert(__sanitizer_install_malloc_and_free_hooks(count_malloc, ignore_free));
    pool_take(&memory, 1, 1);
    long before = mallocs, failures = 0;
    for (size_t i = 0; i < COUNT_OF(graphs); i++) failures += wrp_graph_launch(graphs[i], NULL, &err) != WRP_OK;
    long after = mallocs;
    cr_assert(before > 0 && !failures);
    cr_assert_eq(after, before);
}

TEST(cpu_paths, a_large_file_is_read_in_parts_whatever_its_regions) {
    static const size_t counts[] = {3, 5 << 20, 1, 100, (4 << 20) + 1, 600};
    uint64_t state = 0;
    int32_t *images[COUNT_OF(counts)];
    wrp_view views[COUNT_OF(counts)];
    reopen_with(0, 3);
    for (size_t r = 0; r < COUNT_OF(counts); r++) {
        images[r] = pool_take(&memory, counts[r], sizeof(int32_t));
        for (size_t i = 0; i < counts[r]; i++) images[r][i] = (int32_t)next_random(&state);
        views[r] = int_buffer(images[r], counts[r]);
    }
    begin();
    for (size_t r = 0; r < COUNT_OF(counts); r++)
        OK(wrp_capture_bind(stream, pool_format(&memory, "%zu", r), views[r], &err));
    OK(wrp_graph_save(end(), in_scratch("large"), &WRP_SIZED(wrp_save_options, .flags = WRP_SAVE_NO_SYNC), &err));
    wrp_graph *loaded = load(in_scratch("large"));
    for (size_t r = 0; r < COUNT_OF(counts); r++) {
        void *contents;
        OK(wrp_graph_pointer(loaded, pool_format(&memory, "%zu", r), &contents, NULL, &err));
        cr_assert(memcmp(contents, images[r], counts[r] * sizeof(int32_t)) == 0, "region %zu", r);
    }
}
