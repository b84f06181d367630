/* Keeps a workload as a case for `wrp verify`: its capture, its inputs, and the reference's answers. */
#include "oracle/case/contents.h"
#include "oracle/compare.h"
#include "oracle/modes/capture.h"
#include "oracle/support/disk.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>

typedef struct export {
    pool memory;
    const wrp_case *t;
    const char *folder;
    json_t *rounds;
}
export;

/* A case reaches memory by its bindings, and compares bit for bit. */
static const char *obstacle_in(const wrp_case *t, const trace *reference) {
    EACH (block, t->blocks)
        if (block->foreign && block->role != ROLE_STATE) return "it has an input or output with no binding";
    EACH (stage, *reference)
        if (stage->code != WRP_OK) return "a round of it fails";
    EACH (slot, t->slots)
        if (t->blocks.items[slot->block].bound) return "a binding of it holds handles or pointers";
    return t->unsaveable ? "its graph cannot be saved" : NULL;
}

static void add_array(export *work, size_t round, const char *role, const case_block *block, const uint8_t *bytes) {
    while (json_array_size(work->rounds) <= round)
        json_array_append_new(work->rounds,
                              json_pack("{s{} si s{}}", "set", "launches", (int)work->t->steps, "expect"));
    const char *name = pool_format(&work->memory, "r%zu_%s_%zu.bin", round, role, block->whole->block);
    const char *path = pool_format(&work->memory, "%s/%s", work->folder, name);
    if (!write_file(path, &(wrp_bytes){bytes, block->size}, 1))
        job_fail("cannot write '%s': %s", path, strerror(errno));
    if (json_object_set_new(json_object_get(json_array_get(work->rounds, round), role), block->name, json_string(name)))
        job_fail("cannot list '%s'", block->name);
}

/* Returns how many arrays it expects. */
static size_t add_round(export *work, size_t round, const traced_stage *after, leeway allowed) {
    size_t expected = 0;
    for (size_t i = 0; i < work->t->blocks.count; i++) {
        const case_block *block = &work->t->blocks.items[i];
        if (!block->bound) continue;
        uint8_t *before = pool_take(&work->memory, block->size, 1);
        if (block_contents(block, (int)round, before)) add_array(work, round, "set", block, before);
        if (!is_certain(&after->blocks.items[i], allowed)) continue;
        add_array(work, round, "expect", block, after->blocks.items[i].bytes);
        expected++;
    }
    return expected;
}

void run_export(const void *input) {
    const export_job *job = input;
    export work = {.folder = job->case_folder, .rounds = json_array()};
    workload found = find_workload(&work.memory, &job->mode);
    work.t = case_describe(&found);
    const char *obstacle = obstacle_in(work.t, job->reference),
               *path = pool_format(&work.memory, "%s/case.json", work.folder);
    if (obstacle) job_skip("it was not saved as a case: %s", obstacle);
    if (mkdir(work.folder, ACCESSPERMS) != 0) job_fail("cannot create '%s': %s", work.folder, strerror(errno));

    rig r;
    wrp_error err;
    chart places = chart_create(&work.memory, work.t);
    rig_open(&r, &job->mode, work.t, 0);
    wrp_graph *graph = capture_workload(&r, &job->mode, &places);
    job_require(wrp_graph_save(graph, pool_format(&work.memory, "%s/graph.wrp", work.folder), NULL, &err), "saving",
                &err);
    size_t expected = 0;
    /* The first stage comes before the first round. */
    for (size_t stage = 1; stage < job->reference->count; stage++)
        expected += add_round(&work, stage - 1, &job->reference->items[stage], leeway_on(&job->mode.on));
    if (!expected) {
        remove_folder(work.folder);
        job_skip("it was not saved as a case: no binding of it compares bit for bit");
    }
    json_t *root = json_pack("{ss so}", "captured_on", wrp_device_description(r.device), "rounds", work.rounds);
    if (json_dump_file(root, path, JSON_INDENT(1)) != 0) job_fail("cannot write '%s': %s", path, strerror(errno));
}
