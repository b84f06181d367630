#include "oracle/case_json.h"
#include "oracle/generate/kernels.h"
#include "oracle/shrink/kept.h"
#include "oracle/shrink/listing.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define WORKLOAD_NAME "shrunk"

static bool copy_into(pool *memory, const char *folder, const char *path) {
    wrp_bytes contents;
    return read_file(memory, path, &contents) &&
           write_file(pool_format(memory, "%s/%s", folder, basename(path)), &contents, 1);
}

static bool write_sources(pool *memory, const wrp_case *t, const char *folder) {
    const char *text = list_workload(memory, t, WORKLOAD_NAME);
    bool written = write_file(pool_format(memory, "%s/" KEPT_FILE, folder),
                              (wrp_bytes[]){{listing_preamble, strlen(listing_preamble)}, {text, strlen(text)}}, 2) &&
                   copy_into(memory, folder, pool_format(memory, "%s/" KERNELS_HEADER, folder_of(memory, t->source)));
    EACH (module, t->modules) written = written && copy_into(memory, folder, module->source);
    EACH (source, t->later_modules) written = written && copy_into(memory, folder, *source);
    return written;
}

outcome export_capture(pool *memory, const trial *setup, const oracle_mode *mode, const char *folder) {
    mode_run reference = run_trial(memory, setup, REFERENCE_MODE);
    export_job job = {reference.job, &reference.seen, folder};
    job.mode.on.kind = mode->on == ON_GPU ? ON_GPU : ON_CPU;
    return reference.outcome.verdict == VERDICT_PASS ? isolate(memory, run_export, &job, setup->timeout_seconds)
                                                     : reference.outcome;
}

/* Returns the start of case.json. */
static json_t *keep_capture(pool *memory, const trial *setup, const oracle_mode *mode, const char *folder) {
    outcome saved = export_capture(memory, setup, mode, folder);
    if (saved.verdict != VERDICT_PASS) {
        remove_folder(folder);
        return json_pack("{so}", "no_capture", json_text(saved.detail));
    }
    outcome replayed = replay_case(
        memory, &(verify_settings){.compiles = true, .timeout_seconds = setup->timeout_seconds}, folder, folder);
    json_t *root = load_case(memory, folder, &(const char *){NULL});
    if (replayed.verdict == VERDICT_FAIL) json_object_set_new(root, "capture_failed", json_true());
    return root;
}

const char *keep_failure(pool *memory, const shrunk *small, const oracle_mode *mode, const char *folder) {
    if (!make_folders(folder_of(memory, folder), ACCESSPERMS)) return strerror(errno);
    json_t *root = keep_capture(memory, &small->setup, mode, folder);
    json_object_set_new(root, "workload",
                        json_pack("{ss ss ss sb}", "file", KEPT_FILE, "name", WORKLOAD_NAME, "mode", mode->name,
                                  "disorder", small->setup.job.on.disorder));
    bool written = make_folders(folder, ACCESSPERMS) && write_sources(memory, small->t, folder) &&
                   json_dump_file(root, pool_format(memory, "%s/case.json", folder), JSON_INDENT(1)) == 0;
    const char *why = written ? NULL : strerror(errno);
    json_decref(root);
    return why;
}
