/* The input is a recipe for the oracle's generator. The engine must agree with the reference model on its workload:
 * eagerly, as a live graph, and saved and loaded. These are the oracle's own modes with all of their checks, run in
 * this process so that their coverage guides the fuzzer. */
#include "fuzz/support/scratch.h"
#include "fuzz/support/target.h"
#include "fuzz/targets/differential/cost.h"
#include "fuzz/targets/differential/genes.h"
#include "fuzz/targets/differential/kernels.h"
#include "oracle/compare.h"
#include "oracle/modes/modes.h"
#include "oracle/support/disk.h"

#include <sys/stat.h>

static const char *common_source;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    common_source = unpack_kernels(scratch_folder());
    return 0;
}

static trace trace_of(pool *memory, void (*mode)(const void *), const mode_job *job) {
    trace seen;
    FUZZ_REQUIRE(run_job_here(mode, job) == VERDICT_PASS, "a mode was skipped");
    FUZZ_REQUIRE(trace_read(memory, job->trace_path, &seen), "a trace is missing or cut short");
    return seen;
}

static void require_same(const trace *want, const char *name, void (*mode)(const void *), const mode_job *job) {
    pool memory = {0};
    trace got = trace_of(&memory, mode, job);
    outcome compared = compare_traces(&memory, want, &got, leeway_on(&job->on)).outcome;
    FUZZ_REQUIRE(compared.verdict == VERDICT_PASS, "%s: %s", name, compared.detail);
    pool_free(&memory);
}

static void compare_modes(pool *memory, const recipe *r) {
    const char *folder = pool_format(memory, "%s/workload", scratch_folder());
    mode_job job = {.scratch = scratch_folder(),
                    .folder = folder,
                    .source = common_source,
                    .recipe = pool_format(memory, "%s/recipe", folder),
                    .options = WRP_CASE_SHARED_LIBRARY, /* which needs no linker */
                    .trace_path = pool_format(memory, "%s/trace", folder)};
    remove_folder(folder);
    FUZZ_REQUIRE(mkdir(folder, S_IRWXU) == 0 && recipe_write(r, job.recipe), "cannot write to '%s'", folder);
    trace want = trace_of(memory, run_reference, &job);
    require_same(&want, "eager", run_eager, &job);
    require_same(&want, "cpu-replay", run_replay, &job);
    /* It is a skip once it has seen a refusal that the workload expects. */
    if (run_job_here(run_save, &job) == VERDICT_PASS) require_same(&want, "cpu-loaded", run_loaded, &job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    pool memory = {0};
    recipe *r = recipe_from_input(&memory, (input){data, size});
    if (is_affordable(r, common_source)) compare_modes(&memory, r);
    pool_free(&memory);
    return 0;
}
