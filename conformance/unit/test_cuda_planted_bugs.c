/* The driver model must catch the bugs that a GPU would hide or crash on. Each test plants one in a copy of the
 * backend, links that with the bundle's other objects, and runs a check that passes without it. */
#include "conformance/unit/harness.h"

#include <stdlib.h>

#define WORKLOAD(file, name, mode)                                                                            \
    "wrp check conformance/workloads/" file ".c --cuda-modules $WRP_CUDA_MODULES --only " file "/" name " --" \
    "modes " mode
#define BACKEND_TEST(name) "gpu-tests $T/results.json '*/" name "*'"

static void plant(const char *file, const char *right, const char *wrong) {
    put_changed(pool_format(&memory, "engine/%s.c", file), right, wrong, in_scratch("planted.c"));
    EXITS(0, "",
          "cc -std=c11 -D_GNU_SOURCE -I. -Iengine/include -I$WRP_MODEL/toolkit/include -fPIC -c $T/planted.c "
          "'-DWRP_SERVICE_FATBIN=\"build/cuda/service.fatbin\"' -o $T/planted.o");
}

static void expect_caught(const char *file, const char *right, const char *wrong, const char *command,
                          const char *words) {
    bool is_oracle = strncmp(command, "wrp ", 4) == 0;
    plant(file, right, wrong);
    setenv("WRP_MODEL", "build/gpu-bundle/cuda-model", true);
    EXITS(0, " 0 failed, 0 skipped", "build/gpu-bundle/bin/%s", command);
    EXITS(
        0, "",
        "mkdir $T/bin && ln -s \"$PWD/$WRP_MODEL\" $T && program=%s && cc -rdynamic -s $T/planted.o -o $T/bin/$program "
        "$(grep -v -x -F build/obj/engine/%s.o build/bundle/$program.objects) -ljansson -lm",
        is_oracle ? "wrp" : "gpu-tests", file);
    EXITS(1, words, "$T/bin/%s", command);
}

#define BUG(name, ...)              \
    TEST(cuda_planted_bugs, name) { \
        expect_caught(__VA_ARGS__); \
    }

BUG(a_node_does_not_depend_on_the_one_before, "cuda/emit",
    "cuGraphAddKernelNode, &node, WRP_AFTER_TAIL(chain), WRP_TAIL_COUNT(chain),",
    "cuGraphAddKernelNode, &node, chain->graph, NULL, 0,", WORKLOAD("regions", "views_alias", "model-loaded"),
    "a race: no path orders")

BUG(a_resumed_capture_forgets_its_tails, "cuda/live", "NULL, live->tails.count, mode)", "NULL, 0, mode)",
    WORKLOAD("capture", "paused_work_happens_once", "model-capture"), "a race: no path orders")

BUG(a_loop_does_not_set_its_handle_again, "cuda/control", "if (next_turn) decide(e, next_turn);", "",
    WORKLOAD("control", "while_counts_down", "model-capture"), "[N")

BUG(a_loop_trusts_the_value_that_its_handle_starts_with, "cuda/control", "job.is_entry = true;\n    decide(e, &job);",
    "", WORKLOAD("control", "while_counts_down", "model-capture"), "[N5]")

BUG(a_branch_that_is_left_out_gets_a_handle, "cuda/control", "if (op->body_ops[which])\n", "",
    WORKLOAD("control", "if_with_one_body_or_none", "model-loaded"), "[N4]")

BUG(a_body_is_empty, "cuda/control", "if (!body.chain.tail) decide", "if (0) decide",
    WORKLOAD("control", "branch_that_only_allocates", "model-capture"), "[N12]")

BUG(work_goes_on_after_a_failure, "cuda/control", "outer->may_have_halted |= body.may_have_halted;", "",
    WORKLOAD("control", "failure_in_the_middle_of_a_loop", "model-capture"), "round 1: 'left'")

BUG(a_slot_is_written_by_a_copy_from_the_host, "cuda/rebinding",
    "write_slot(gpu, region->slot, rebinding->plan->placements.items[index].address, stream, err)",
    "WRP_CU(gpu, err, cuMemcpyHtoDAsync, region->slot, &rebinding->plan->placements.items[index].address, 8, stream)",
    BACKEND_TEST("a_live_loop_alternates"), "1 failed")

BUG(a_slot_is_written_before_another_streams_launch_has_run, "cuda/replay",
    "WRP_TRY(order_after_last_launch(gpu, exec, stream, err));", "", BACKEND_TEST("two_callers_alternate"), "1 failed")

BUG(the_executable_is_not_updated, "cuda/build", "else if (edited)", "else if (0)",
    WORKLOAD("capture", "rebound_input", "model-capture"), "round 0")

BUG(a_read_does_not_wait_for_the_stream, "cuda/stream", "gpu->cuEventSynchronize(stream->last_work);", "CUDA_SUCCESS;",
    WORKLOAD("launch", "rank_1", "model-eager"), "round 0")

BUG(a_transfer_returns_before_it_has_run, "cuda/memory", "WRP_CU(gpu, err, cuStreamSynchronize, gpu->errands)",
    "WRP_OK", WORKLOAD("launch", "rank_1", "model-eager"), "1 failed")

BUG(memory_is_freed_under_running_work, "graph/buffer", "wrp_device_quiesce(device);", "",
    BACKEND_TEST("what_eager_work_uses"), "[M6]")

BUG(a_module_is_unloaded_under_running_work, "graph/module", "wrp_device_quiesce(device);", "",
    BACKEND_TEST("what_eager_work_uses"), "[M6]")

BUG(an_executable_leaks, "cuda/build", "if (exec->executable) gpu->cuGraphExecDestroy(exec->executable);", "",
    WORKLOAD("launch", "rank_1", "model-capture"), "leaked")

BUG(memory_is_allocated_in_a_capture_without_leave, "cuda/gpu", ".outer_mode = CU_STREAM_CAPTURE_MODE_RELAXED",
    ".outer_mode = CU_STREAM_CAPTURE_MODE_GLOBAL", WORKLOAD("memory", "allocation_is_zeroed", "model-capture"), "[C2]")

BUG(a_graph_is_destroyed_after_its_capture_failed, "cuda/live", "ended == CUDA_SUCCESS ? graph : NULL",
    "ended == CUDA_SUCCESS ? graph : live->graph", BACKEND_TEST("it_recovers_from_invalidation"), "[C9]")

BUG(another_threads_work_is_captured, "cuda/live", "WRP_TRY(wrp_gpu_stream_start_detour(gpu, stream, err));", "",
    WORKLOAD("capture", "beside_other_threads_and_devices", "model-capture"), "beside a capture")

BUG(cub_runs_on_the_legacy_stream, "cuda/emit_cub", "call_cub(e, call, scratch, &scratch_size, gpu->errands)",
    "call_cub(e, call, scratch, &scratch_size, NULL)", WORKLOAD("runlength", "known_runs", "model-capture"), "1 failed")

BUG(cub_shares_its_scratch_with_its_input, "cuda/emit_cub", "uint64_t used_before = e->scratch_used;",
    "uint64_t used_before = e->scratch_used; e->scratch_used = 0;", WORKLOAD("runlength", "known_runs", "model-eager"),
    "overlaps another of its arrays")

BUG(large_shared_memory_is_not_asked_for, "cuda/kernel_call", "total <= USUAL_SHARED_SIZE ||", "1 ||",
    WORKLOAD("launch", "few_small_blocks", "model-loaded"), "[A10]")

BUG(large_clusters_are_not_asked_for, "cuda/kernel_call", "cluster <= LARGEST_PORTABLE_CLUSTER ||", "1 ||",
    BACKEND_TEST("a_grid_holds_whole_clusters"), "cluster")
