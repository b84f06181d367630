#include "oracle/check.h"
#include "oracle/case/cuda_toolchain.h"
#include "oracle/cli/cli.h"
#include "oracle/support/disk.h"
#include "oracle/verify.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct request {
    check_settings settings;
    LIST(const char *) sources;
    const char *corpus, *json_path, *compile_folder;
} request;

static void choose_modes(pool *memory, check_settings *settings, const char *list) {
    memset(settings->modes, 0, sizeof settings->modes);
    settings->modes_were_named = true;
    char *rest = pool_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        size_t i = 0;
        while (i < MODE_COUNT && strcmp(all_modes[i].name, name) != 0) i++;
        if (i == MODE_COUNT) usage_error(&check_verb, "mode '%s' is not available", name);
        settings->modes[i] = true;
    }
}

static bool is_chosen(const check_settings *settings, const char *mode) {
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (strcmp(all_modes[i].name, mode) == 0) return settings->modes[i];
    return false;
}

static request parse(pool *memory, int argc, char **argv) {
    enum {
        MODES = 'm',
        ONLY = 'o',
        CORPUS = 'c',
        JSON = 'j',
        TIMEOUT = 't',
        SAVE = 's',
        DISORDER = 'd',
        REUSE = 'r',
        CUDA_MODULES = 'p',
        COMPILE_CUDA = 'k'
    };
    static const struct option options[] = {{"modes", required_argument, NULL, MODES},
                                            {"only", required_argument, NULL, ONLY},
                                            {"corpus", required_argument, NULL, CORPUS},
                                            {"json", required_argument, NULL, JSON},
                                            {"timeout", required_argument, NULL, TIMEOUT},
                                            {"save", required_argument, NULL, SAVE},
                                            {"disorder", no_argument, NULL, DISORDER},
                                            {"reuse-processes", no_argument, NULL, REUSE},
                                            {"cuda-modules", required_argument, NULL, CUDA_MODULES},
                                            {"compile-cuda", required_argument, NULL, COMPILE_CUDA},
                                            {0}};
    request asked = {.settings.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    for (size_t i = 0; i < MODE_COUNT; i++) asked.settings.modes[i] = true;
    for (int option; (option = next_option(&check_verb, argc, argv, options)) != -1;) {
        if (option == OPERAND) *APPEND(memory, asked.sources) = optarg;
        if (option == MODES) choose_modes(memory, &asked.settings, optarg);
        if (option == ONLY) asked.settings.only = optarg;
        if (option == CORPUS) asked.corpus = optarg;
        if (option == JSON) asked.json_path = optarg;
        if (option == SAVE) asked.settings.save_folder = optarg;
        if (option == DISORDER) asked.settings.disorder = true;
        if (option == REUSE) asked.settings.reuse_processes = true;
        if (option == CUDA_MODULES) asked.settings.prebuilt = optarg;
        if (option == COMPILE_CUDA) asked.compile_folder = optarg;
        if (option == TIMEOUT)
            asked.settings.timeout_seconds = (unsigned)count_argument(&check_verb, "--timeout", optarg, 0, INT_MAX);
    }
    if (!asked.sources.count && !asked.corpus) usage_error(&check_verb, "check needs a workload's C file");
    if (asked.corpus && !is_chosen(&asked.settings, "cpu-loaded") && !is_chosen(&asked.settings, "cuda-loaded"))
        usage_error(&check_verb, "--corpus needs the mode cpu-loaded or cuda-loaded");
    return asked;
}

static void check_corpus(const request *asked, folder_list cases, results *all) {
    verify_settings settings = {.timeout_seconds = asked->settings.timeout_seconds,
                                .gpu_is_optional = !asked->settings.modes_were_named};
    EACH (folder, cases) {
        const char *below = *folder + strlen(asked->corpus);
        const char *row = pool_format(&all->memory, "corpus/%s", below + strspn(below, "/"));
        if (is_selected(&asked->settings, row) && is_chosen(&asked->settings, verify_mode(&settings, *folder)))
            verify_case(&settings, *folder, row, all);
    }
}

/* A module is found by its source's stem. */
static int check_stems_differ(pool *memory, const request *asked) {
    EACH (source, asked->sources)
        for (const char **earlier = asked->sources.items; earlier < source; earlier++)
            if (strcmp(stem_of(memory, *earlier), stem_of(memory, *source)) == 0)
                return complain(EXIT_COULD_NOT_RUN, "'%s' and '%s' would have one CUDA module", *earlier, *source);
    return EXIT_HELD;
}

static void compile_sources(const void *input) {
    const request *asked = input;
    pool memory = {0};
    EACH (source, asked->sources) {
        const char *why = prebuild_for_cuda(&memory, asked->settings.scratch, *source, asked->compile_folder);
        if (why) job_fail("%s", why);
    }
}

static int compile_for_later(pool *memory, const request *asked) {
    outcome compiled = isolate(memory, compile_sources, asked, 0);
    char *rest = compiled.verdict == VERDICT_PASS ? NULL : pool_format(memory, "%s", compiled.detail);
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line) complain(EXIT_COULD_NOT_RUN, "%s", line);
    return compiled.verdict == VERDICT_PASS ? EXIT_HELD : EXIT_COULD_NOT_RUN;
}

/* Tries each platform that a chosen mode needs, once. */
static int find_platforms(check_settings *settings, results *all) {
    bool tried[PLATFORM_KINDS] = {[ON_CPU] = true};
    for (size_t i = 0; i < MODE_COUNT; i++) {
        const oracle_mode *mode = &all_modes[i];
        if (!settings->modes[i]) continue;
        *APPEND(&all->memory, all->modes) = mode->name;
        if (tried[mode->on]) continue;
        tried[mode->on] = true;
        outcome found = platform_try(&all->memory, &(platform){.kind = mode->on});
        *APPEND(&all->memory, all->devices) = (device_note){mode->on == ON_GPU ? "cuda" : "model", found};
        if (found.verdict == VERDICT_PASS) continue;
        settings->why_absent[mode->on] = found.detail;
        if (settings->modes_were_named)
            return complain(EXIT_COULD_NOT_RUN, "mode '%s' is not available: %s", mode->name, found.detail);
    }
    return EXIT_HELD;
}

static int check_all(request *asked, folder_list cases) {
    results all = {0};
    int status = find_platforms(&asked->settings, &all);
    if (status == EXIT_HELD) {
        EACH (source, asked->sources) check_file(&asked->settings, *source, &all);
        check_corpus(asked, cases, &all);
        status = finish_results(&all, asked->json_path);
    }
    pool_free(&all.memory);
    return status;
}

static int check(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    const char *save_folder = asked.settings.save_folder;
    EACH (source, asked.sources)
        if (access(*source, R_OK) != 0)
            return complain(EXIT_COULD_NOT_RUN, "cannot read '%s': %s", *source, strerror(errno));
    if ((asked.compile_folder || asked.settings.prebuilt) && check_stems_differ(memory, &asked) != EXIT_HELD)
        return EXIT_COULD_NOT_RUN;
    folder_list cases = asked.corpus ? find_cases(memory, asked.corpus) : (folder_list){0};
    if (asked.corpus && !cases.count) return complain(EXIT_COULD_NOT_RUN, "there is no case below '%s'", asked.corpus);
    if (save_folder && mkdir(save_folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return complain(EXIT_COULD_NOT_RUN, "cannot create '%s': %s", save_folder, strerror(errno));
    asked.settings.scratch = make_scratch_folder(memory);
    if (!asked.settings.scratch)
        return complain(EXIT_COULD_NOT_RUN, "cannot make a scratch folder: %s", strerror(errno));
    int status = asked.compile_folder ? compile_for_later(memory, &asked) : check_all(&asked, cases);
    remove_folder(asked.settings.scratch);
    return status;
}

const verb check_verb = {
    "check", "run workloads in every mode and compare all their memory",
    "Usage: wrp check [WORKLOAD.c...] [--modes LIST] [--only PATTERN] [--corpus DIR] [--json PATH]\n"
    "                 [--timeout SECONDS] [--save DIR] [--disorder] [--reuse-processes] [--cuda-modules DIR]\n"
    "       wrp check --compile-cuda DIR FILE.c...\n\n"
    "Compiles each file, runs each of its workloads in each mode, and compares every byte with the\n"
    "reference model. wrp_workload.h says how to write one.\n\n"
    "  --modes LIST        some of reference, eager, cpu-replay, cpu-loaded, cuda-eager, cuda-capture,\n"
    "                      cuda-loaded, model-eager, model-capture, model-loaded, with commas between.\n"
    "                      One that is named and cannot run is an error, where by default it is a skip\n"
    "  --only PATTERN      only rows whose name matches, such as 'control/*'\n"
    "  --corpus DIR        also replay the cases below DIR, as rows named corpus/...\n"
    "  --json PATH         also write the results as JSON\n"
    "  --timeout SECONDS   for each workload in each mode (default 120; 0 for none)\n"
    "  --save DIR          keep what passes a loaded mode, as a case for wrp verify\n"
    "  --disorder          the model runs threads and adds floats in other orders, as a GPU does\n"
    "  --reuse-processes   a file's CUDA jobs share two processes until one fails, which spares contexts\n"
    "  --compile-cuda DIR  only compile the files' kernels for CUDA, into DIR\n"
    "  --cuda-modules DIR  take them from there, and need no nvcc\n",
    check};
