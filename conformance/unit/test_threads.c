/* These also run under ThreadSanitizer. Workers count their failures, and the main thread asserts. */
#include "conformance/unit/harness.h"

#include "oracle/support/npy.h"

#include <pthread.h>

static pthread_barrier_t together;
static atomic_int failures;

#define MUST(condition) (failures += !(condition))

static void run_two(void *(*work)(void *), void *first, void *second) {
    pthread_t threads[2];
    pthread_barrier_init(&together, NULL, 2);
    cr_assert_eq(pthread_create(&threads[0], NULL, work, first), 0);
    cr_assert_eq(pthread_create(&threads[1], NULL, work, second), 0);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    pthread_barrier_destroy(&together);
    cr_assert_eq(failures, 0);
}

typedef struct recording {
    wrp_view value;
    int operations;
} recording;

static void *capture_in_step(void *user) {
    recording *mine = user;
    wrp_error error;
    wrp_graph *graph = NULL;
    MUST(wrp_capture_begin(stream, NULL, &error) == WRP_OK);
    for (int i = 0; i < 100; i++) {
        pthread_barrier_wait(&together);
        if (i < mine->operations) MUST(count_down(stream, &mine->value, &error) == WRP_OK);
    }
    MUST(wrp_capture_end(stream, &graph, &error) == WRP_OK);
    MUST(peek(mine->value, 0) == 0);
    MUST(wrp_graph_launch(graph, NULL, &error) == WRP_OK);
    wrp_graph_release(graph);
    return NULL;
}

TEST(threads, two_capture_at_once_on_one_device) {
    recording first = {INTS(0), 100}, second = {INTS(0), 70};
    kernels();
    run_two(capture_in_step, &first, &second);
    cr_assert_eq(peek(first.value, 0), -100);
    cr_assert_eq(peek(second.value, 0), -70);
}

static void *work_eagerly(void *value) {
    wrp_graph *graph;
    MUST(wrp_capture_query(stream) == WRP_CAPTURE_NONE);
    MUST(wrp_capture_end(stream, &graph, NULL) == WRP_BAD_STATE);
    MUST(count_down(stream, value, NULL) == WRP_OK);
    return NULL;
}

TEST(threads, the_work_of_others_stays_out_of_a_capture) {
    wrp_view first = INTS(0), second = INTS(0);
    kernels();
    begin();
    run_two(work_eagerly, &first, &second);
    OK(wrp_graph_launch(end(), NULL, &err));
    cr_assert(peek(first, 0) == -1 && peek(second, 0) == -1);
}

static void *abandon_capture(void *value) {
    MUST(wrp_capture_begin(stream, NULL, NULL) == WRP_OK);
    MUST(count_down(stream, value, NULL) == WRP_OK);
    return NULL;
}

TEST(threads, one_that_exits_takes_its_capture_with_it) {
    wrp_view first = INTS(0), second = INTS(0);
    kernels();
    long blocks = heap.live_blocks;
    run_two(abandon_capture, &first, &second);
    cr_assert_eq(heap.live_blocks, blocks);
    run_two(work_eagerly, &first, &second);
    cr_assert_eq(peek(first, 0), -1);
}

enum {
    SHARED_LAUNCHES = 2000
};

static void *use_shared_graph(void *graph) {
    pthread_barrier_wait(&together);
    for (int i = 0; i < SHARED_LAUNCHES; i++) {
        int32_t pair[2];
        wrp_graph_retain(graph);
        MUST(wrp_graph_launch(graph, NULL, NULL) == WRP_OK);
        MUST(wrp_graph_get(graph, "pair", pair, sizeof pair, NULL) == WRP_OK && pair[0] == pair[1]);
        wrp_graph_release(graph);
    }
    return NULL;
}

TEST(threads, launches_of_a_shared_graph_take_turns) {
    wrp_view pair = INTS(0, 0), first = wrp_view_slice(pair, 0, 0, 1, 1);
    begin();
    OK(add(first, 1));
    OK(wrp_copy(stream, wrp_view_slice(pair, 0, 1, 1, 1), first, &err));
    OK(wrp_capture_bind(stream, "pair", pair, &err));
    wrp_graph *graph = end();
    run_two(use_shared_graph, graph, graph);
    cr_assert_eq(peek(pair, 1), 2 * SHARED_LAUNCHES);
}

typedef struct meddler {
    wrp_graph *graph;
    const wrp_view *others; /* NULL for the thread that launches */
} meddler;

static void *launch_or_meddle(void *user) {
    const meddler *mine = user;
    pthread_barrier_wait(&together);
    for (int i = 0; i < SHARED_LAUNCHES; i++) {
        if (!mine->others) MUST(wrp_graph_launch(mine->graph, NULL, NULL) == WRP_OK);
        if (mine->others) MUST(wrp_graph_rebind(mine->graph, "from", mine->others[i % 2], NULL) == WRP_OK);
        if (mine->others) MUST(wrp_graph_set(mine->graph, "from", &(int32_t){7}, 4, NULL) == WRP_OK);
    }
    return NULL;
}

TEST(threads, setting_and_rebinding_take_turns_with_launches) {
    wrp_view from = INTS(7), to = INTS(0), others[] = {INTS(7), INTS(7)};
    begin();
    OK(wrp_copy(stream, to, from, &err));
    OK(wrp_capture_bind(stream, "from", from, &err));
    wrp_graph *graph = end();
    run_two(launch_or_meddle, &(meddler){graph, NULL}, &(meddler){graph, others});
    cr_assert_eq(peek(to, 0), 7);
}

static void *make_and_drop_objects(void *user) {
    (void)user;
    pthread_barrier_wait(&together);
    for (int i = 0; i < 500; i++) {
        wrp_object *grid;
        MUST(wrp_hash_grid_create(stream, &WRP_SIZED(wrp_hash_grid_desc, .cells = {1, 1, 1}), &grid, NULL) == WRP_OK);
        wrp_object_release(wrp_object_retain(grid));
        wrp_object_release(grid);
    }
    return NULL;
}

TEST(threads, the_registry_of_objects_is_shared) {
    run_two(make_and_drop_objects, NULL, NULL);
}

typedef struct eager_user {
    wrp_module *module;
    wrp_view out;
} eager_user;

static void *launch_eagerly(void *user) {
    const eager_user *mine = user;
    pthread_barrier_wait(&together);
    for (int i = 0; i < SHARED_LAUNCHES; i++)
        MUST(launch_1d(mine->module, "count_calls", 500, (const wrp_arg[]){wrp_arg_array(mine->out)}, 1, NULL) ==
                 WRP_OK &&
             peek(mine->out, 0) % 500 == 0);
    return NULL;
}

TEST(threads, eager_launches_take_turns_in_a_module_with_state) {
    wrp_module *module = load_module(compile_kernels("stateful", "-fPIC -c -O0"));
    run_two(launch_eagerly, &(eager_user){module, INTS(0)}, &(eager_user){module, INTS(0)});
}

typedef struct tile_run {
    wrp_bytes a, b, c;
} tile_run;

static wrp_bytes tile_array(const char *name) {
    npy_array array;
    cr_assert_null(npy_decode(&memory, contents(pool_format(&memory, CORPUS "tile_kernel/%s.npy", name)), &array));
    return array.data;
}

static void *run_tiles(void *user) {
    const tile_run *mine = user;
    wrp_graph *graph;
    uint8_t product[sizeof(float) * 12 * 8];
    MUST(wrp_graph_load(device, CORPUS "tile_kernel/graph", &graph, NULL) == WRP_OK);
    MUST(wrp_graph_set(graph, "a", mine->a.data, mine->a.size, NULL) == WRP_OK);
    MUST(wrp_graph_set(graph, "b", mine->b.data, mine->b.size, NULL) == WRP_OK);
    pthread_barrier_wait(&together);
    for (int i = 0; i < 100000 && !failures; i++) {
        MUST(wrp_graph_launch(graph, NULL, NULL) == WRP_OK);
        MUST(wrp_graph_get(graph, "c", product, sizeof product, NULL) == WRP_OK);
        MUST(memcmp(product, mine->c.data, sizeof product) == 0);
    }
    wrp_graph_release(graph);
    return NULL;
}

/* Warp's tile code keeps its storage behind one static pointer. The answers are Warp's. */
TEST(threads, two_graphs_of_one_warp_tile_module_run_at_once) {
#ifndef __x86_64__
    cr_skip_test("the corpus is compiled for x86-64");
#endif
    run_two(run_tiles, &(tile_run){tile_array("r0_a"), tile_array("r0_b"), tile_array("r0_c.expect")},
            &(tile_run){tile_array("r1_a"), tile_array("r1_b"), tile_array("r1_c.expect")});
}

enum {
    PAIRS = 40000
};

/* Totals of -1 descend, so sorting them by themselves turns them round. */
static void *sort_repeatedly(void *user) {
    const wrp_view *keys = user;
    pthread_barrier_wait(&together);
    for (int i = 0; i < 20; i++) {
        MUST(wrp_fill_byte(stream, *keys, 0xff, NULL) == WRP_OK);
        MUST(wrp_scan(stream, &WRP_SIZED(wrp_scan_desc, .dst = *keys, .src = *keys), NULL) == WRP_OK);
        MUST(wrp_radix_sort(stream, &WRP_SIZED(wrp_radix_sort_desc, .keys = *keys, .values = *keys, .count = PAIRS),
                            NULL) == WRP_OK);
        for (int at = 0; at < PAIRS; at += 97) MUST(peek(*keys, at) == at + 1 - PAIRS);
    }
    return NULL;
}

TEST(threads, two_large_sorts_share_one_device_and_its_helpers) {
    reopen_device((wrp_device_options){.threads = 3});
    const int32_t *zeros = pool_take(&memory, 2LL * PAIRS, sizeof *zeros);
    wrp_view keys[] = {int_buffer(zeros, 2LL * PAIRS), int_buffer(zeros, 2LL * PAIRS)};
    run_two(sort_repeatedly, &keys[0], &keys[1]);
}
