#include "oracle/cli/limit_options.h"
#include "oracle/shrink/kept.h"
#include "oracle/support/disk.h"
#include "oracle/support/lanes.h"

#include <limits.h>
#include <string.h>

static void add_column(results *all, const char *mode) {
    if (!mode) return;
    EACH (column, all->modes)
        if (strcmp(*column, mode) == 0) return;
    *APPEND(&all->memory, all->modes) = mode;
}

/* The other verbs take a capture's path, so this one takes it for its case. */
static const char *folder_meant_by(pool *memory, const char *path) {
    const char *name = basename(path), *folder = folder_of(memory, path);
    bool is_part = strcmp(name, "graph") == 0 || strcmp(name, "graph.wrp") == 0 || strcmp(name, "case.json") == 0;
    bool is_folder = file_exists(pool_format(memory, "%s/.", path));
    return is_part && !is_folder && file_exists(pool_format(memory, "%s/graph.wrp", folder)) ? folder : path;
}

static int verify(pool *memory, int argc, char **argv) {
    enum {
        JSON = 'j',
        TIMEOUT = 't',
        MODEL = 'm',
        COMPILE = 'c',
        DEVICE = 'd'
    };
    static const struct option options[] = {
        {"json", required_argument, NULL, JSON},     {"timeout", required_argument, NULL, TIMEOUT},
        {"model", no_argument, NULL, MODEL},         {"compile", no_argument, NULL, COMPILE},
        {"device", required_argument, NULL, DEVICE}, {0}};
    verify_settings settings = {.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    const char *json_path = NULL;
    folder_list roots = {0}, cases = {0};
    for (int option; (option = next_option_or_limit(&verify_verb, argc, argv, options, &settings.limits)) != -1;) {
        if (option == OPERAND) *APPEND(memory, roots) = folder_meant_by(memory, optarg);
        if (option == JSON) json_path = json_argument(&verify_verb, optarg);
        if (option == MODEL) settings.on_model = true;
        if (option == COMPILE) settings.compiles = true;
        if (option == DEVICE) settings.device = optarg;
        if (option == TIMEOUT)
            settings.timeout_seconds = (unsigned)count_argument(&verify_verb, "--timeout", optarg, 0, INT_MAX);
    }
    if (settings.device && strcmp(settings.device, "cpu") != 0 && strcmp(settings.device, "cuda") != 0)
        usage_error(&verify_verb, "--device takes cpu or cuda, not '%s'", settings.device);
    if (!roots.count) usage_error(&verify_verb, "verify needs the folder of a case");
    EACH (root, roots) {
        folder_list found = find_cases(memory, *root);
        if (!found.count)
            return complain(EXIT_COULD_NOT_RUN, "'%s' is not a folder with a case.json in or below it", *root);
        EACH (folder, found) *APPEND(memory, cases) = *folder;
    }

    results all = {0};
    campaign plan = {.shard_count = 1, .verifying = settings, .lane_count = core_count()};
    EACH (folder, cases) {
        *APPEND(memory, plan.cases) = (named_case){*folder, *folder};
        add_column(&all, verify_mode(&settings, *folder));
        add_column(&all, kept_mode(*folder));
    }
    /* Each case was asked for by name, so one that cannot run here must not look like success. */
    return report_campaign(&plan, &all, json_path, true);
}

const verb verify_verb = {
    "verify", "replay captures against their known answers",
    "Usage: wrp verify CASE_DIR... [--json PATH] [--timeout SECONDS] [--compile] [--device cpu|cuda] [--model] "
    "[LIMIT...]\n\n"
    "Replays every case in or below the folders, and compares its outputs bit for bit. A case is a\n"
    "folder with graph.wrp and case.json. One that wrp check kept of a failure also has its workload,\n"
    "which is run in the mode that failed. It exits 1 if a case fails, and 2 if one cannot run here.\n\n"
    "  --json PATH        also write the results as JSON\n"
    "  --timeout SECONDS  for each case (default 120; 0 for none)\n"
    "  --compile          compile the modules that are source\n"
    "  --device cpu|cuda  replay there, not where a case was captured; that takes source modules\n"
    "  --model            replay for CUDA on the driver model, not on a GPU\n",
    verify};
