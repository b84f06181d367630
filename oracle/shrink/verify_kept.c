/* Runs a kept failure again. It fails while the engine has the fault, and passes once that is fixed. */
#include "oracle/case_json.h"
#include "oracle/check.h"
#include "oracle/shrink/kept.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct kept_case {
    json_t *root;
    const char *file, *name;
    const oracle_mode *mode; /* NULL if case.json does not say all this */
    int disorder;
} kept_case;

static kept_case read_kept(const char *folder) {
    pool memory = {0};
    kept_case kept = {.root = load_case(&memory, folder, &(const char *){NULL})};
    const char *mode;
    if (json_unpack(kept.root, "{s{ss ss ss s?b !}}", "workload", "file", &kept.file, "name", &kept.name, "mode", &mode,
                    "disorder", &kept.disorder) == 0)
        kept.mode = find_mode(mode) == REFERENCE_MODE ? NULL : find_mode(mode);
    pool_free(&memory);
    return kept;
}

/* By its file too, since a misspelt key would leave the workload out and pass. */
bool is_kept_failure(const char *folder) {
    pool memory = {0};
    kept_case kept = read_kept(folder);
    bool is_kept = json_object_get(kept.root, "workload") || file_exists(pool_format(&memory, "%s/" KEPT_FILE, folder));
    json_decref(kept.root);
    pool_free(&memory);
    return is_kept;
}

const char *kept_mode(const char *folder) {
    kept_case kept = read_kept(folder);
    json_decref(kept.root);
    return kept.mode ? kept.mode->name : NULL;
}

/* A capture that failed when it was kept may have the fault in its bytes, where no fix can reach it. */
static outcome replay_capture(pool *memory, const verify_settings *settings, const kept_case *kept, const trial *setup,
                              const char *folder) {
    outcome result = replay_case(memory, settings, folder, folder);
    if (result.verdict != VERDICT_FAIL || !json_is_true(json_object_get(kept->root, "capture_failed"))) return result;
    const char *fresh = pool_format(memory, "%s/fresh", setup->job.scratch);
    mkdir(setup->job.folder, S_IRWXU);
    if (export_capture(memory, setup, kept->mode, fresh).verdict != VERDICT_PASS ||
        replay_case(memory, settings, folder, fresh).verdict != VERDICT_PASS)
        return result;
    return (outcome){.verdict = VERDICT_PASS,
                     .detail = pool_format(memory,
                                           "a new capture of the workload gives the answers; graph.wrp, which the "
                                           "faulty engine saved, still does not:\n%s",
                                           result.detail)};
}

static json_t *run_kept(pool *memory, const verify_settings *settings, const kept_case *kept, const char *scratch,
                        const char *folder, const char *row) {
    trial setup = {{scratch, pool_format(memory, "%s/workload", scratch),
                    pool_format(memory, "%s/%s", folder, kept->file), kept->name, .on.disorder = kept->disorder},
                   .timeout_seconds = settings->timeout_seconds,
                   .row = pool_format(memory, "%s/%s", row, kept->file)};
    json_t *lines = json_array();
    if (!json_object_get(kept->root, "no_capture") || json_object_get(kept->root, "rounds"))
        json_array_append_new(
            lines, capture_line(settings, folder, row, replay_capture(memory, settings, kept, &setup, folder)));
    check_settings one_mode = {0};
    one_mode.modes[kept->mode - all_modes] = true;
    one_mode.required[kept->mode - all_modes] = !settings->gpu_is_optional;
    json_array_append_new(lines, check_workload(&one_mode, &setup, NULL));
    return lines;
}

json_t *verify_kept_failure(const verify_settings *settings, const char *folder, const char *row) {
    pool memory = {0};
    kept_case kept = read_kept(folder);
    const char *scratch = kept.mode ? make_scratch_folder(&memory) : NULL;
    const char *why =
        kept.mode ? pool_format(&memory, "cannot make a scratch folder: %s", strerror(errno))
                  : "case.json must be JSON, and beside a " KEPT_FILE
                    " its \"workload\" has a \"file\", a \"name\", a \"mode\" of the engine and perhaps \"disorder\"";
    json_t *lines =
        scratch ? run_kept(&memory, settings, &kept, scratch, folder, row)
                : json_pack("[o]", capture_line(settings, folder, row, failure(&memory, FAIL_OTHER, "%s", why)));
    if (scratch) remove_folder(scratch);
    json_decref(kept.root);
    pool_free(&memory);
    return lines;
}
