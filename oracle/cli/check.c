#include "oracle/case/cuda_toolchain.h"
#include "oracle/cli/cli.h"
#include "oracle/generate/kernels.h"
#include "oracle/shrink/listing.h"
#include "oracle/support/disk.h"
#include "oracle/support/lanes.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_COUNT = 1000,
    GENERATED_TIMEOUT_SECONDS = 20,
    DEFAULT_SHRUNK = 3,
    MOST_JOBS = 512,
    LANE_ROOM = 256 << 20 /* for the files of one generated workload */
};

typedef struct request {
    campaign plan;
    const char *corpus, *json_path, *compile_folder, *c_folder;
    const char *modes; /* or NULL for all */
    bool has_seed;
} request;

static void require_modes(pool *memory, check_settings *settings, const char *list) {
    char *rest = pool_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        const oracle_mode *mode = find_mode(name);
        if (!mode) usage_error(&check_verb, "mode '%s' is not available", name);
        settings->modes[mode - all_modes] = settings->required[mode - all_modes] = true;
    }
}

static bool is_chosen(const request *asked, const char *mode) {
    return asked->plan.settings.modes[find_mode(mode) - all_modes];
}

/* CI systems count their jobs from 0 or from 1, so N/N is 0/N. */
static void choose_shard(pool *memory, campaign *plan, const char *text) {
    char *count = pool_format(memory, "%s", text);
    const char *index = strsep(&count, "/");
    if (!count) usage_error(&check_verb, "--shard takes I/N, such as 2/8, not '%s'", text);
    plan->shard_count = count_argument(&check_verb, "the N of --shard", count, 1, INT_MAX);
    plan->shard = count_argument(&check_verb, "the I of --shard", index, 0, plan->shard_count) % plan->shard_count;
}

enum option_code {
    MODES = OPERAND + 1,
    REQUIRE,
    ONLY,
    CORPUS,
    JSON,
    TIMEOUT,
    SAVE,
    DISORDER,
    REUSE,
    CUDA_MODULES,
    COMPILE_CUDA,
    SEED,
    COUNT,
    SHARD,
    JOBS,
    FAIL_FAST,
    FAILURES,
    SHRINK,
    COVERAGE,
    WRITE_C
};

static void take_option(pool *memory, request *asked, int option) {
    campaign *plan = &asked->plan;
    if (option == OPERAND) *APPEND(memory, plan->sources) = optarg;
    if (option == MODES) asked->modes = optarg;
    if (option == REQUIRE) require_modes(memory, &plan->settings, optarg);
    if (option == ONLY) plan->only = optarg;
    if (option == CORPUS) asked->corpus = optarg;
    if (option == JSON) asked->json_path = json_argument(&check_verb, optarg);
    if (option == SAVE) plan->settings.save_folder = optarg;
    if (option == DISORDER) plan->on.disorder = true;
    if (option == REUSE) plan->reuse_processes = true;
    if (option == CUDA_MODULES) plan->on.prebuilt = optarg;
    if (option == COMPILE_CUDA) asked->compile_folder = optarg;
    if (option == SEED)
        plan->seed = count_argument(&check_verb, "--seed", optarg, 0, UINT64_MAX), asked->has_seed = true;
    if (option == COUNT) plan->generated_count = count_argument(&check_verb, "--count", optarg, 1, INT64_MAX / 2);
    if (option == SHARD) choose_shard(memory, plan, optarg);
    if (option == JOBS) plan->lane_count = (unsigned)count_argument(&check_verb, "--jobs", optarg, 1, MOST_JOBS);
    if (option == FAIL_FAST) plan->fail_fast = true;
    if (option == COVERAGE) plan->covers_files = true;
    if (option == WRITE_C) asked->c_folder = optarg;
    if (option == FAILURES) plan->failures_folder = optarg;
    if (option == SHRINK) plan->most_shrunk = count_argument(&check_verb, "--shrink", optarg, 0, INT_MAX);
    if (option == TIMEOUT)
        plan->generated_timeout_seconds = plan->timeout_seconds =
            (unsigned)count_argument(&check_verb, "--timeout", optarg, 0, INT_MAX);
}

static request parse(pool *memory, int argc, char **argv) {
    static const struct option options[] = {{"modes", required_argument, NULL, MODES},
                                            {"require", required_argument, NULL, REQUIRE},
                                            {"only", required_argument, NULL, ONLY},
                                            {"corpus", required_argument, NULL, CORPUS},
                                            {"json", required_argument, NULL, JSON},
                                            {"timeout", required_argument, NULL, TIMEOUT},
                                            {"save", required_argument, NULL, SAVE},
                                            {"disorder", no_argument, NULL, DISORDER},
                                            {"reuse-processes", no_argument, NULL, REUSE},
                                            {"cuda-modules", required_argument, NULL, CUDA_MODULES},
                                            {"compile-cuda", required_argument, NULL, COMPILE_CUDA},
                                            {"seed", required_argument, NULL, SEED},
                                            {"count", required_argument, NULL, COUNT},
                                            {"shard", required_argument, NULL, SHARD},
                                            {"jobs", required_argument, NULL, JOBS},
                                            {"fail-fast", no_argument, NULL, FAIL_FAST},
                                            {"failures", required_argument, NULL, FAILURES},
                                            {"shrink", required_argument, NULL, SHRINK},
                                            {"coverage", no_argument, NULL, COVERAGE},
                                            {"write-c", required_argument, NULL, WRITE_C},
                                            {0}};
    request asked = {.plan = {.shard_count = 1,
                              .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
                              .generated_timeout_seconds = GENERATED_TIMEOUT_SECONDS,
                              .lane_count = core_count(),
                              .most_shrunk = DEFAULT_SHRUNK,
                              .failures_folder = "wrp-failures"}};
    campaign *plan = &asked.plan;
    for (int option; (option = next_option(&check_verb, argc, argv, options)) != -1;)
        take_option(memory, &asked, option);
    if (asked.modes) require_modes(memory, &plan->settings, asked.modes);
    for (size_t i = 0; !asked.modes && i < MODE_COUNT; i++) plan->settings.modes[i] = true;
    if (!plan->sources.count && !asked.corpus && !plan->generated_count) {
        if (!asked.has_seed) usage_error(&check_verb, "check needs a workload's C file, or --count to generate some");
        plan->generated_count = DEFAULT_COUNT;
    }
    if (asked.c_folder && (plan->sources.count || asked.corpus || asked.compile_folder || plan->shard_count > 1))
        usage_error(&check_verb, "--write-c is for generated workloads alone, in one shard");
    if (asked.corpus && !is_chosen(&asked, "cpu-loaded") && !is_chosen(&asked, "cuda-loaded"))
        usage_error(&check_verb, "--corpus needs the mode cpu-loaded or cuda-loaded");
    bool needs_gpu = plan->settings.required[find_mode("cuda-loaded") - all_modes];
    plan->verifying = (verify_settings){
        .compiles = true, .timeout_seconds = plan->timeout_seconds, .gpu_is_optional = !asked.modes && !needs_gpu};
    return asked;
}

static void choose_cases(pool *memory, request *asked, folder_list cases) {
    EACH (folder, cases) {
        const char *below = *folder + strlen(asked->corpus);
        if (is_chosen(asked, verify_mode(&asked->plan.verifying, *folder)))
            *APPEND(memory, asked->plan.cases) =
                (named_case){*folder, pool_format(memory, "corpus/%s", below + strspn(below, "/"))};
    }
}

/* A module is found by its source's stem. */
static int check_stems_differ(pool *memory, const request *asked) {
    EACH (source, asked->plan.sources)
        for (const char **earlier = asked->plan.sources.items; earlier < source; earlier++)
            if (strcmp(stem_of(memory, *earlier), stem_of(memory, *source)) == 0)
                return complain(EXIT_COULD_NOT_RUN, "'%s' and '%s' would have one CUDA module", *earlier, *source);
    return EXIT_HELD;
}

static void compile_ahead(pool *memory, const request *asked, const char *source) {
    const char *why = prebuild_for_cuda(memory, asked->plan.scratch, source, asked->compile_folder);
    if (why) job_fail("%s", why);
}

static void compile_sources(const void *input) {
    const request *asked = input;
    pool memory = {0};
    EACH (source, asked->plan.sources) compile_ahead(&memory, asked, *source);
    if (!asked->plan.generated_count) return;
    for (size_t i = 0; i < KERNEL_FILES; i++)
        compile_ahead(&memory, asked, provide_kernel_file(&memory, asked->plan.scratch, i));
    compile_ahead(&memory, asked, provide_probe_kernels(&memory, asked->plan.scratch));
}

static void write_generated(const void *input) {
    const request *asked = input;
    write_generated_workloads(asked->c_folder, asked->plan.seed, asked->plan.generated_count);
}

static int only_write(pool *memory, const request *asked) {
    outcome compiled = isolate(memory, asked->c_folder ? write_generated : compile_sources, asked, 0);
    char *rest = compiled.verdict == VERDICT_PASS ? NULL : pool_format(memory, "%s", compiled.detail);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line) complain(EXIT_COULD_NOT_RUN, "%s", line);
    return compiled.verdict == VERDICT_PASS ? EXIT_HELD : EXIT_COULD_NOT_RUN;
}

/* Tries each platform that a chosen mode needs, once. */
static int find_platforms(check_settings *settings, results *all) {
    static const char *const prefixes[] = {[ON_GPU] = "cuda", [ON_MODEL] = "model", [ON_WARP] = "warp"};
    outcome cpu = platform_try(&all->memory, &(platform){.kind = ON_CPU});
    if (cpu.verdict != VERDICT_PASS) return complain(EXIT_COULD_NOT_RUN, "%s", cpu.detail);
    bool tried[PLATFORM_KINDS] = {[ON_CPU] = true};
    for (size_t i = 0; i < MODE_COUNT; i++) {
        const oracle_mode *mode = &all_modes[i];
        if (!settings->modes[i]) continue;
        *APPEND(&all->memory, all->modes) = mode->name;
        if (!tried[mode->on]) {
            tried[mode->on] = true;
            outcome found = platform_try(&all->memory, &(platform){.kind = mode->on});
            *APPEND(&all->memory, all->devices) = (device_note){prefixes[mode->on], found};
            if (found.verdict != VERDICT_PASS) settings->why_absent[mode->on] = found.detail;
        }
        const char *why = settings->why_absent[mode->on];
        if (why && settings->required[i])
            return complain(EXIT_COULD_NOT_RUN, "mode '%s' is not available: %s", mode->name, why);
    }
    return EXIT_HELD;
}

static int check_all(request *asked) {
    results all = {0};
    int status = find_platforms(&asked->plan.settings, &all);
    if (status == EXIT_HELD) return report_campaign(&asked->plan, &all, asked->json_path, false);
    pool_free(&all.memory);
    return status;
}

static int check(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    const char *save_folder = asked.plan.settings.save_folder;
    EACH (source, asked.plan.sources)
        if (access(*source, R_OK) != 0)
            return complain(EXIT_COULD_NOT_RUN, "cannot read '%s': %s", *source, strerror(errno));
    if ((asked.compile_folder || asked.plan.on.prebuilt) && check_stems_differ(memory, &asked) != EXIT_HELD)
        return EXIT_COULD_NOT_RUN;
    folder_list cases = asked.corpus ? find_cases(memory, asked.corpus) : (folder_list){0};
    if (asked.corpus && !cases.count) return complain(EXIT_COULD_NOT_RUN, "there is no case below '%s'", asked.corpus);
    choose_cases(memory, &asked, cases);
    if (save_folder && mkdir(save_folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return complain(EXIT_COULD_NOT_RUN, "cannot create '%s': %s", save_folder, strerror(errno));
    asked.plan.scratch = make_scratch_folder(memory);
    if (!asked.plan.scratch) return complain(EXIT_COULD_NOT_RUN, "cannot make a scratch folder: %s", strerror(errno));
    remove_folder_after_exit(asked.plan.scratch);
    const char *in_memory =
        asked.plan.generated_count ? make_memory_folder(memory, (uint64_t)asked.plan.lane_count * LANE_ROOM) : NULL;
    if (in_memory) remove_folder_after_exit(in_memory);
    asked.plan.quick_scratch = in_memory ? in_memory : asked.plan.scratch;
    int status = asked.compile_folder || asked.c_folder ? only_write(memory, &asked) : check_all(&asked);
    remove_folder(asked.plan.scratch);
    if (in_memory) remove_folder(in_memory);
    return status;
}

const verb check_verb = {
    "check", "run workloads in every mode and compare all their memory",
    "Usage: wrp check [WORKLOAD.c...] [--seed S] [--count N] [--modes LIST] [--shard I/N] [--json PATH] [OPTION...]\n"
    "       wrp check --compile-cuda DIR [FILE.c...] [--count 1]\n\n"
    "Runs each workload of the files, and N generated ones, in each mode, and compares every byte with\n"
    "the reference model. wrp_workload.h says how to write one.\n\n"
    "  --seed S            of generated workloads, and of the files' random inputs (default 0)\n"
    "  --count N           how many to generate (default 1000 with only a seed, and otherwise none)\n"
    "  --shard I/N         only the I-th of N parts of the run; count them from 0 or from 1\n"
    "  --jobs J            workloads at a time (default: one for each core)\n"
    "  --fail-fast         stop after the first workload that fails\n"
    "  --shrink K          shrink up to K generated failures, each of another mode or kind (default 3)\n"
    "  --failures DIR      keep those as cases below DIR (default wrp-failures)\n"
    "  --coverage          count the files' workloads too, in the table of what was compared\n"
    "  --write-c DIR       only write the generated workloads as C, into DIR/generated.c\n"
    "  --modes LIST        some of reference, eager, cpu-replay, cpu-loaded, cuda-eager, cuda-capture,\n"
    "                      cuda-loaded, model-eager, model-capture, model-loaded, warp-loaded, with commas\n"
    "                      between. One that is named and cannot run is an error, where by default it is a skip\n"
    "  --require LIST      these modes must run too, or it is an error; it leaves no other mode out\n"
    "  --only PATTERN      only rows whose name matches, such as 'control/*'\n"
    "  --corpus DIR        also replay the cases below DIR, as rows named corpus/...\n"
    "  --json PATH         also write the results as JSON\n"
    "  --timeout SECONDS   for each workload in each mode (default 120, or 20 if generated; 0 for none)\n"
    "  --save DIR          keep what passes a loaded mode, as a case for wrp verify\n"
    "  --disorder          the model runs threads and adds floats in other orders, as a GPU does\n"
    "  --reuse-processes   a file's CUDA jobs share two processes until one fails, which spares contexts\n"
    "  --compile-cuda DIR  only compile the files' kernels, and with --count the generator's, for CUDA\n"
    "  --cuda-modules DIR  take them from that DIR, and need no nvcc\n\n"
    "In warp-loaded, NVIDIA Warp loads the saved file. $WRP_WARP_PYTHON is a Python that has Warp, or 'none';\n"
    "the default is the one that 'ci/setup warp' installs.\n",
    check};
