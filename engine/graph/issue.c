#include "engine/graph/issue.h"

#include "engine/graph/declarations.h"

_Thread_local uint64_t wrp_eager_work_count;

wrp_status wrp_issue_check_allocated(const wrp_recorder *recorder, const wrp_plan *plan, wrp_error *err) {
    if (!recorder) return WRP_OK;
    /* By address, since the memory may come wrapped. */
    const wrp_plan *recorded = &recorder->plan;
    for (size_t i = 0; i < recorded->placements.count; i++) {
        if (!recorded->program.regions.items[i].size_only) continue;
        WRP_EACH (buffer, plan->buffers)
            if (wrp_overlap((uintptr_t)(*buffer)->memory, (*buffer)->size,
                            (uintptr_t)recorded->placements.items[i].address, recorded->program.regions.items[i].size))
                return WRP_FAIL(
                    err, WRP_BAD_STATE,
                    "a buffer that was allocated in this capture has no contents until the graph is launched");
    }
    return WRP_OK;
}

static wrp_status run_now(wrp_stream *stream, wrp_plan *plan, wrp_builder build, const void *call, wrp_error *err) {
    WRP_TRY(build(plan, call, err));
    if (!plan->program.ops.count) return WRP_OK;
    WRP_TRY(wrp_issue_check_allocated(wrp_recorder_of(stream), plan, err));
    size_t given_count = plan->buffers.count;
    if (plan->modules.count) WRP_TRY(wrp_plan_adopt_handles(plan, err));
    if (plan->buffers.count != given_count) WRP_TRY(wrp_issue_check_allocated(wrp_recorder_of(stream), plan, err));
    wrp_eager_work_count++;
    return stream->device->backend->run(plan, err);
}

wrp_status wrp_issue(wrp_stream *stream, const char *name, wrp_builder build, const void *call, wrp_error *err) {
    wrp_error spare;
    if (!err) err = &spare;
    if (!stream) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s: the stream is NULL", name);
    wrp_recorder *recorder = wrp_recorder_of(stream);
    WRP_TRY(wrp_recorder_check(recorder, err));
    wrp_status status;
    if (wrp_recorder_records(recorder)) {
        status = wrp_recorder_follow(recorder, stream, err);
        if (status == WRP_OK) status = build(&recorder->plan, call, err);
    } else {
        wrp_plan plan;
        wrp_plan_init(&plan, stream);
        status = run_now(stream, &plan, build, call, err);
        wrp_plan_deinit(&plan);
    }
    if (status != WRP_OK) wrp_error_prefix(err, "%s", name);
    return recorder && !recorder->paused ? wrp_recorder_note(recorder, status, err) : status;
}
