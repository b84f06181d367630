#include "oracle/check.h"
#include "oracle/cli/cli.h"
#include "oracle/support/disk.h"
#include "oracle/verify.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

typedef struct request {
    check_settings settings;
    LIST(const char *) sources;
    const char *corpus, *json_path;
} request;

static void choose_modes(pool *memory, check_settings *settings, const char *list) {
    memset(settings->modes, 0, sizeof settings->modes);
    char *rest = pool_format(memory, "%s", list);
    for (const char *name; (name = strsep(&rest, ","));) {
        size_t i = 0;
        while (i < MODE_COUNT && strcmp(all_modes[i].name, name) != 0) i++;
        if (i == MODE_COUNT) usage_error(&check_verb, "mode '%s' is not available", name);
        settings->modes[i] = true;
    }
}

static request parse(pool *memory, int argc, char **argv) {
    enum {
        MODES = 'm',
        ONLY = 'o',
        CORPUS = 'c',
        JSON = 'j',
        TIMEOUT = 't'
    };
    static const struct option options[] = {
        {"modes", required_argument, NULL, MODES},     {"only", required_argument, NULL, ONLY},
        {"corpus", required_argument, NULL, CORPUS},   {"json", required_argument, NULL, JSON},
        {"timeout", required_argument, NULL, TIMEOUT}, {0}};
    request asked = {.settings.timeout_seconds = DEFAULT_TIMEOUT_SECONDS};
    for (size_t i = 0; i < MODE_COUNT; i++) asked.settings.modes[i] = true;
    for (int option; (option = next_option(&check_verb, argc, argv, options)) != -1;) {
        if (option == OPERAND) *APPEND(memory, asked.sources) = optarg;
        if (option == MODES) choose_modes(memory, &asked.settings, optarg);
        if (option == ONLY) asked.settings.only = optarg;
        if (option == CORPUS) asked.corpus = optarg;
        if (option == JSON) asked.json_path = optarg;
        if (option == TIMEOUT)
            asked.settings.timeout_seconds = (unsigned)count_argument(&check_verb, "--timeout", optarg, 0, INT_MAX);
    }
    if (!asked.sources.count && !asked.corpus) usage_error(&check_verb, "check needs a workload's C file");
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (asked.corpus && !asked.settings.modes[i] && strcmp(all_modes[i].name, VERIFY_MODE) == 0)
            usage_error(&check_verb, "--corpus needs the mode " VERIFY_MODE);
    return asked;
}

static void check_corpus(const request *asked, folder_list cases, results *all) {
    EACH (folder, cases) {
        const char *below = *folder + strlen(asked->corpus);
        const char *row = pool_format(&all->memory, "corpus/%s", below + strspn(below, "/"));
        if (is_selected(&asked->settings, row))
            verify_case(&(verify_settings){.timeout_seconds = asked->settings.timeout_seconds}, *folder, row, all);
    }
}

static int check(pool *memory, int argc, char **argv) {
    request asked = parse(memory, argc, argv);
    EACH (source, asked.sources)
        if (access(*source, R_OK) != 0)
            return complain(EXIT_COULD_NOT_RUN, "cannot read '%s': %s", *source, strerror(errno));
    folder_list cases = asked.corpus ? find_cases(memory, asked.corpus) : (folder_list){0};
    if (asked.corpus && !cases.count) return complain(EXIT_COULD_NOT_RUN, "there is no case below '%s'", asked.corpus);
    asked.settings.scratch = make_scratch_folder(memory);
    if (!asked.settings.scratch)
        return complain(EXIT_COULD_NOT_RUN, "cannot make a scratch folder: %s", strerror(errno));

    results all = {0};
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (asked.settings.modes[i]) *APPEND(&all.memory, all.modes) = all_modes[i].name;
    EACH (source, asked.sources) check_file(&asked.settings, *source, &all);
    check_corpus(&asked, cases, &all);
    remove_folder(asked.settings.scratch);
    int status = finish_results(&all, asked.json_path);
    pool_free(&all.memory);
    return status;
}

const verb check_verb = {
    "check", "run workloads in every mode and compare all their memory",
    "Usage: wrp check [WORKLOAD.c...] [--modes LIST] [--only PATTERN] [--corpus DIR] [--json PATH]\n"
    "                 [--timeout SECONDS]\n\n"
    "Compiles each file, runs each of its workloads in each mode, and compares every byte with the\n"
    "reference model. wrp_workload.h says how to write one.\n\n"
    "  --modes LIST       some of reference, eager, cpu-replay, cpu-loaded, with commas between\n"
    "  --only PATTERN     only rows whose name matches, such as 'control/*'\n"
    "  --corpus DIR       also replay the cases below DIR, as rows named corpus/...\n"
    "  --json PATH        also write the results as JSON\n"
    "  --timeout SECONDS  for each workload in each mode (default 120; 0 for none)\n",
    check};
