/* Cooperative blocks. kernels/lanes.c says how to read a log; the corpus holds Warp's own answers. */
#include "conformance/unit/harness.h"
#include "engine/format/elf.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

enum {
    LOG_SIZE = 2100,
    OUTSIDE_BLOCK = 10
};

static wrp_module *lanes(void) {
    return load_module(compile_kernels("lanes", "-fPIC -c"));
}

static wrp_view empty_log(void) {
    static const int32_t zeros[LOG_SIZE];
    return int_buffer(zeros, LOG_SIZE);
}

static wrp_status take_turns(wrp_module *module, int32_t size, wrp_view barriers, wrp_view log) {
    return LAUNCH(module, "take_turns", size, WRP_ARG_OF(size), wrp_arg_array(barriers), wrp_arg_array(log));
}

static void check_log(wrp_view log, const int32_t *wanted, size_t count) {
    cr_assert_eq(peek(log, 0), (int32_t)count);
    for (int i = 0; i < (int)count; i++) cr_assert_eq(peek(log, i + 1), wanted[i], "turn %d: %d", i, peek(log, i + 1));
}
#define CHECK_LOG(log, ...) check_log(log, (const int32_t[]){__VA_ARGS__}, COUNT_OF(((int32_t[]){__VA_ARGS__})))

TEST(lanes, run_in_ascending_order_but_the_last_at_a_barrier_goes_on_first) {
    wrp_view log = empty_log();
    OK(take_turns(lanes(), 4, INTS(3, 3, 3), log));
    CHECK_LOG(log, 30, 130, 230, 230, 30, 130, 130, 30, 230, 230, 20, 111, OUTSIDE_BLOCK);
}

TEST(lanes, do_not_wait_for_one_that_has_returned) {
    wrp_module *module = lanes();
    wrp_view log = empty_log();
    OK(take_turns(module, 4, INTS(1, 3, 0, 2), log));
    CHECK_LOG(log, 40, 140, 240, 330, 330, 30, 121, 121, 321, 111, OUTSIDE_BLOCK);
    OK(take_turns(module, 4, INTS(1, 1, 0), log));
    CHECK_LOG(log, 30, 130, 230, 20, 111, OUTSIDE_BLOCK);
    OK(take_turns(module, 4, INTS(1), log));
    CHECK_LOG(log, 10, 10, OUTSIDE_BLOCK);
}

TEST(lanes, number_up_to_1024) {
    int32_t once[1024];
    for (size_t i = 0; i < COUNT_OF(once); i++) once[i] = 1;
    wrp_view log = empty_log();
    OK(take_turns(lanes(), 1024, int_buffer(once, COUNT_OF(once)), log));
    cr_assert_eq(peek(log, 0), 2049);
    cr_assert_eq(peek(log, 1025), 100 * 1023 + 10 * 1024);
    cr_assert_eq(peek(log, 2048), 100 * 1022 + 10 + 1022);
}

TEST(lanes, a_block_that_cannot_be_run_fails_the_launch) {
    wrp_module *module = lanes();
    wrp_view log = empty_log();
    int32_t size = 4;
    REFUSED(take_turns(module, 2, INTS(0, 0, 0), log), WRP_RUN_FAILED, "size 2 with 3 lanes");
    REFUSED(take_turns(module, 1025, INTS(0), log), WRP_RUN_FAILED, "size 1025");
    REFUSED(take_turns(module, 2, INTS(1, -2), log), WRP_RUN_FAILED, "a block of its own");
    REFUSED(LAUNCH(module, "take_turns", 2, WRP_ARG_OF(size), wrp_arg_array(INTS(0, 0, 0)), wrp_arg_array(log)),
            WRP_RUN_FAILED, "3 lanes, but its block size and thread count allow 2");
}

TEST(lanes, a_failed_assertion_ends_the_launch_and_the_graph_runs_again) {
    wrp_view barriers = INTS(1, -1, 1), log = empty_log(), after = INTS(0), ones = INTS(1, 1, 1);
    begin();
    OK(take_turns(lanes(), 3, barriers, log));
    OK(add(after, 1));
    wrp_graph *graph = end();
    REFUSED(wrp_graph_launch(graph, NULL, &err), WRP_RUN_FAILED, "'count >= 0' at lanes.c:2");
    CONTAINS(err.message, "op 0 (launch of 'take_turns')");
    CHECK_LOG(log, 30, 130, 230, 230, 20);
    cr_assert_eq(peek(after, 0), 0);
    OK(wrp_copy(stream, barriers, ones, &err));
    OK(wrp_graph_launch(graph, NULL, &err));
    CHECK_LOG(log, 30, 130, 230, 230, 20, 111, OUTSIDE_BLOCK);
    cr_assert_eq(peek(after, 0), 1);
}

/* The size of the inaccessible mapping just below the one that holds `address`, or -1 if none holds it. */
static int64_t guard_below(uintptr_t address) {
    FILE *maps = fopen("/proc/self/maps", "re");
    cr_assert_not_null(maps);
    uintptr_t start, end, guard_start = 0, guard_end = 0;
    char access[5];
    int64_t size = -1;
    while (fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %4s%*[^\n]", &start, &end, access) == 3) {
        if (start <= address && address < end) size = guard_end == start ? (int64_t)(guard_end - guard_start) : 0;
        if (strcmp(access, "---p") == 0) guard_start = start, guard_end = end;
    }
    fclose(maps);
    return size;
}

TEST(lanes, have_guarded_stacks_that_last_as_long_as_the_graph) {
    wrp_view places = INTS(0, 0, 0, 0);
    wrp_graph *graph;
    begin();
    OK(LAUNCH(lanes(), "use_stacks", 2, wrp_arg_array(places)));
    OK(wrp_capture_end(stream, &graph, &err));
    long allocations = heap.allocations;
    OK(wrp_graph_launch(graph, NULL, &err));
    cr_assert_eq(heap.allocations, allocations);
    uintptr_t stacks[2];
    for (int lane = 0; lane < 2; lane++) {
        stacks[lane] = (uintptr_t)peek(places, 2 * lane + 1) << 32 | (uint32_t)peek(places, 2 * lane);
        cr_assert_geq(guard_below(stacks[lane]), 1 << 20);
    }
    wrp_graph_release(graph);
    for (int lane = 0; lane < 2; lane++) cr_assert_eq(guard_below(stacks[lane]), -1);
}

static void *launch_often(void *graph) {
    for (int i = 0; i < 200; i++)
        if (wrp_graph_launch(graph, NULL, NULL) != WRP_OK) return graph;
    return NULL;
}

TEST(lanes, of_two_graphs_run_at_once) {
    wrp_module *module = lanes();
    wrp_view barriers[] = {INTS(1, 1, 1), INTS(1, 1, 0)}, logs[] = {empty_log(), empty_log()};
    pthread_t threads[2];
    wrp_graph *graphs[2];
    for (int i = 0; i < 2; i++) {
        begin();
        OK(take_turns(module, 3, barriers[i], logs[i]));
        graphs[i] = end();
    }
    for (int i = 0; i < 2; i++) cr_assert_eq(pthread_create(&threads[i], NULL, launch_often, graphs[i]), 0);
    for (int i = 0; i < 2; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        cr_assert_null(failed);
    }
    CHECK_LOG(logs[0], 30, 130, 230, 230, 20, 111, OUTSIDE_BLOCK);
    CHECK_LOG(logs[1], 30, 130, 230, 20, 111, OUTSIDE_BLOCK);
}

TEST(lanes, work_in_a_module_that_was_linked_ahead) {
    wrp_view barriers = INTS(1, 1, 0), log = empty_log();
    begin();
    OK(take_turns(lanes(), 3, barriers, log));
    OK(wrp_capture_bind(stream, "log", log, &err));
    OK(wrp_graph_save(end(), in_scratch("graph"), NULL, &err));
    EXITS(0, " 6 30 130 230 20 111 10",
          "$WRP link $T/graph.wrp && WRP_CC=no-such-compiler WRP_CACHE_DIR=/dev/null/cache "
          "$WRP run $T/graph.wrp --get log=$T/log && od -An -td4 -w28 -N28 $T/log | tr -s ' '");
}

TEST(lanes, show_in_the_imports_of_a_module) {
    const char *names[] = {"imports", "lanes"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        wrp_elf elf;
        OK(wrp_elf_read(&elf, contents(compile_kernels(names[i], "-fPIC -c")), &counting_allocator, &err));
        cr_assert_eq(elf.uses_cpu_blocks, i == 1);
        wrp_elf_deinit(&elf, &counting_allocator);
    }
}
