/* The modes that launch the live graph. */
#include "oracle/modes/graph_rounds.h"
#include "oracle/modes/race_checks.h"

void run_replay(const void *input) {
    const mode_job *job = input;
    descriptions described;
    const wrp_case *t = describe_first(&described, job);
    chart places = chart_create(&described.memory, t);
    rig r;
    rig_open(&r, job, t, 0);
    /* The driver model would take a graph with a race for a breach. */
    if (job->on.kind == ON_CPU) try_without_each_wait(&r, job);
    wrp_graph *graph = capture_workload(&r, job, &places);
    run_graph_rounds(job, t, r.device, graph, &places, &r);
    wrp_graph_release(graph);
    rig_close(&r);
    platform_check_empty(&job->on);
    free_descriptions(&described);
}
