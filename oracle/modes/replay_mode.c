/* The modes that launch the live graph. */
#include "oracle/modes/graph_rounds.h"

void run_replay(const void *input) {
    const mode_job *job = input;
    pool memory = {0};
    workload found = find_workload(&memory, job);
    const wrp_case *t = case_describe(&found);
    chart places = chart_create(&memory, t);
    rig r;
    rig_open(&r, job, t, 0);
    wrp_graph *graph = capture_workload(&r, job, &places);
    run_graph_rounds(job, t, r.device, graph, &places, &r);
    wrp_graph_release(graph);
    rig_close(&r);
    platform_check_empty(&job->on);
}
