/* What the oracle and the bundle say about CUDA: a model is not a GPU, and a skip is not a pass. */
#include "conformance/unit/harness.h"

#include <jansson.h>

#define NO_GPU "CUDA_VISIBLE_DEVICES= "
#define CHECK(file) "$WRP check conformance/workloads/" file ".c --cuda-modules $WRP_CUDA_MODULES "
#define MODEL_AS_DRIVER                                                                 \
    "export LD_LIBRARY_PATH=$T WRP_MODEL_TWINS=$WRP_CUDA_MODULES:$WRP_MODEL && ln -sf " \
    "\"$PWD/$WRP_MODEL/libcuda-model.so\" "                                             \
    "$T/libcuda.so.1 && "

/* The first letter of each row's status. */
static const char *statuses_in(const char *name) {
    json_t *report = json_load_file(in_scratch(name), 0, NULL), *row;
    const char *letters = "";
    size_t i;
    json_array_foreach (json_object_get(report, "results"), i, row)
        letters = pool_format(&memory, "%s%c", letters, *json_string_value(json_object_get(row, "status")));
    json_decref(report);
    return letters;
}

TEST(cuda_modes, with_no_gpu_they_skip_and_by_name_they_cannot_run) {
    EXITS(0, "SKIP cuda-*\n  device 'cuda' is unavailable",
          NO_GPU CHECK("launch") "--only '*/rank_1' --json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "ppppsssppps");
    CONTAINS((const char *)contents(in_scratch("r.json")).data, "\"cuda\": null");
    EXITS(2, "'cuda-loaded' is not available: device", NO_GPU CHECK("launch") "--modes eager,cuda-loaded");
    EXITS(2, "'cuda-loaded' is not available: device", NO_GPU CHECK("launch") "--require cuda-loaded");
    EXITS(0, "", NO_GPU CHECK("launch") "--only '*/rank_1' --require model-loaded --json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "ppppsssppps");
    EXITS(0, "2 passed", NO_GPU CHECK("launch") "--only '*/rank_1' --require model-loaded --modes eager");
    EXITS(2, "unavailable", NO_GPU "build/gpu-bundle/run $T/results");
    cr_assert(!file_exists(in_scratch("results")));
}

TEST(cuda_modes, the_model_cannot_pass_for_a_gpu) {
    EXITS(2, "a model is not a GPU", MODEL_AS_DRIVER CHECK("launch") "--modes cuda-eager");
    EXITS(2, "not a GPU",
          "ln -sf \"$PWD/build/cuda-model/libcuda-model.so\" $T/libcuda.so.1 && "
          "LD_LIBRARY_PATH=$T build/gpu-bundle/run $T/results");
}

TEST(cuda_modes, kernels_that_do_not_compile_for_cuda_skip_with_the_reason) {
#define FAILING "$WRP check conformance/unit/kernels/failing_workloads.c --only '*/is_sound' "
    EXITS(0, "do not compile for CUDA", NO_GPU FAILING "--json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "ppppsssssss");
    EXITS(2, "there is no '/no/failing_workloads.twin.so'", FAILING "--modes model-eager --cuda-modules /no");
    EXITS(2, "do not compile for CUDA", NO_GPU FAILING "--require model-capture --json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "ppppsssssss");
    EXITS(2, "WRP_NVCC is 'none'", "WRP_NVCC=none " FAILING "--modes eager,model-loaded");
    EXITS(2, "would have one CUDA module", "cp conformance/workloads/scan.c $T && " CHECK("scan") "$T/scan.c");
}

TEST(cuda_modes, floats_have_the_leeway_that_is_stated_and_no_more) {
#define FLOATS "$WRP check conformance/unit/kernels/gpu_floats.c --cuda-modules $T/m --modes model-eager "
    EXITS(0, "", "$WRP check --compile-cuda $T/m conformance/unit/kernels/gpu_floats.c");
    EXITS(1, "at most 75% of a tolerance was used, in 'y': it drifts", FLOATS "--disorder --json $T/gpu.json");
    cr_assert_str_eq(statuses_in("gpu.json"), "pffpffpfffffff");
    EXITS(1, "", FLOATS "--json $T/exact.json");
    cr_assert_str_eq(statuses_in("exact.json"), "fffpffffffpfff");
}

TEST(cuda_modes, a_saved_case_verifies_on_its_own_kind_of_device) {
    EXITS(0, "2 passed", CHECK("control") "--only '*/nested_loops' --modes cpu-loaded,model-loaded --save $T/cases");
    EXITS(0, "2 passed", "WRP_MODEL_TWINS=$WRP_CUDA_MODULES $WRP verify --model $T/cases");
    EXITS(2, "1 passed, 0 failed, 1 skipped", NO_GPU "$WRP verify $T/cases");
    EXITS(0, "1 passed, 0 failed, 1 skipped", NO_GPU "$WRP check --corpus $T/cases");
    EXITS(1, "round 2: 'tally'",
          "cd $T/cases/*model-loaded && cp r1_expect_3.bin r2_expect_3.bin && cd - && "
          "WRP_MODEL_TWINS=$WRP_CUDA_MODULES $WRP verify --model $T/cases");
    EXITS(2, "File exists", CHECK("control") "--only '*/nested_loops' --modes cpu-loaded --save $T/cases");
    EXITS(0, "not saved as a case: a round of it fails",
          CHECK("control") "--only '*/runaway_loop' --modes cpu-loaded --save $T/cases");
}

TEST(cuda_modes, run_reports_a_failure_on_the_device_even_if_it_gets_nothing) {
#define RUN MODEL_AS_DRIVER "$WRP run $T/cases/*/graph.wrp --device cuda --set left=$T/five "
    EXITS(0, "1 passed", CHECK("control") "--only '*/while_counts_down' --modes model-loaded --save $T/cases");
    put_file(in_scratch("five"), (wrp_bytes){&(int32_t){5}, sizeof(int32_t)});
    EXITS(0, "", RUN "--get tally=$T/turns && cmp $T/five $T/turns");
    EXITS(1, "runaway loop", RUN "--loop-turns 4");
}

/* A skip does not fail `check`, so this is what says that the model has a compiler for source. */
TEST(cuda_modes, a_file_from_the_cpu_runs_on_the_model) {
    EXITS(0, "1 passed, 0 failed, 0 skipped", CHECK("source") "--only '*/loop_saved_on_the_cpu' --modes model-loaded");
}

/* The last one counts in a variable of the file, which each job must find at 0. */
TEST(cuda_modes, reused_processes_give_the_verdicts_of_fresh_ones) {
    static const char workloads[] =
        "WRP_KERNEL(store, 1, (wrp_array, y), (int32_t, at), (int32_t, value)) {\n"
        "#ifndef __CUDACC__\n at = 0;\n#endif\n WRP_AT(int32_t, y, at) = value; }\n"
        "#define STORE(at, value) WRP_RUN(t, store, (1), wrp_case_output(t, \"y\", WRP_I32, 1), at, value)\n"
        "WRP_WORKLOAD(first) { STORE(0, 1); }\n"
        "WRP_WORKLOAD(overruns) { STORE(1, 1); }\n"
        "WRP_WORKLOAD(after) { STORE(0, 1); }\n"
        "static int calls;\nWRP_WORKLOAD(counts) { STORE(0, calls++); }\n"
        "WRP_WORKLOAD(counts_again) { STORE(0, calls++); }\n";
    put_file(in_scratch("w.c"), (wrp_bytes){workloads, sizeof workloads - 1});
    EXITS(1, "a kernel wrote past the 4 bytes",
          "$WRP check $T/w.c --modes model-eager,model-capture,model-loaded --reuse-processes --json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "pppfffppppffpff");
}

TEST(cuda_modes, what_only_the_cpu_can_run_still_passes_by_default) {
    static const char workloads[] =
        "#ifndef __CUDACC__\nWRP_KERNEL(own, 1, (wrp_array, y)) { WRP_AT(int32_t, y, 0) = 1; }\n#endif\n"
        "WRP_WORKLOAD(cpu_kernel) { WRP_RUN(t, own, (1), wrp_case_output(t, \"y\", WRP_I32, 1)); }\n"
        "static void nest(wrp_case *t, wrp_view c, int n) {\n"
        "    WRP_WHILE(t, c) { if (n) nest(t, c, n - 1); else wrp_case_fill_byte(t, c, 0); } }\n"
        "WRP_WORKLOAD(deep) { nest(t, wrp_case_range(t, wrp_case_input(t, \"c\", WRP_I32, 1), 1, 1), 32); }\n";
    put_file(in_scratch("w.c"), (wrp_bytes){workloads, sizeof workloads - 1});
    EXITS(0, "loops nest at most 32 deep", NO_GPU "$WRP check $T/w.c --json $T/r.json");
    cr_assert_str_eq(statuses_in("r.json"), "ppppsssssss"
                                            "ppppssspsss");
    EXITS(
        2, "a constructor would not run on a GPU",
        "echo '__attribute__((constructor)) static void f(void) {}' >$T/c.c && $WRP check --compile-cuda $T/m $T/c.c");
}
