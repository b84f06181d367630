#include "oracle/modes/race_checks.h"

#include "oracle/modes/children.h"
#include "oracle/reference/races.h"

enum {
    /* Each is a capture of the whole workload. */
    MOST_TRIES = 16
};

static void expect_verdict(wrp_status got, wrp_status wanted, const wrp_error *err, const char *what) {
    if (got != wanted)
        wrong_answer("the search for races in %s: want status '%s', got '%s'%s%s", what, wrp_status_name(wanted),
                     wrp_status_name(got), got == WRP_OK ? "" : ": ", got == WRP_OK ? "" : err->message);
}

void expect_races_in_graph(wrp_graph *graph, wrp_status wanted, const char *what) {
    wrp_error err;
    expect_verdict(wrp_graph_check_races(graph, &err), wanted, &err, what);
}

void expect_races_in_file(const char *path, wrp_status wanted, const char *what) {
    wrp_file *file;
    wrp_error err;
    job_require(wrp_file_open(&WRP_SIZED(wrp_file_desc, .path = path), &file, &err), "opening a file", &err);
    expect_verdict(wrp_file_check_races(file, &err), wanted, &err, what);
    wrp_file_release(file);
}

typedef struct wait_trial {
    pool memory;
    rig *rig;
    const mode_job *job;
    unsigned tries;
    bool has_saved_a_race;
} wait_trial;

static wrp_status record_unbound(wrp_stream *stream, void *user, wrp_error *err) {
    (void)stream;
    rig *r = user;
    r->capturing = r->is_sibling = true;
    wrp_status status = rig_issue(r, &r->t->step, err);
    r->capturing = r->is_sibling = false;
    return status;
}

static void check_saved_race(wait_trial *trial, wrp_graph *graph, const char *what) {
    const char *path = pool_format(&trial->memory, "%s/race.wrp", trial->job->folder);
    wrp_error err;
    trial->has_saved_a_race = true;
    job_require(wrp_graph_save(graph, path, save_options(trial->job), &err), "saving a graph with a race", &err);
    expect_races_in_file(path, WRP_RACE, pool_format(&trial->memory, "the file of %s", what));
}

static void try_without(wait_trial *trial, const statement *wait) {
    rig *r = trial->rig;
    order_verdict wanted = judge_order(&trial->memory, r->t, wait);
    if (wanted.fault == POSSIBLE_RACE || wanted.fault > LEFT_UNJOINED) return;
    const char *what = pool_format(&trial->memory, "the workload without its wait %s, where %s",
                                   path_of(&trial->memory, &r->t->step, wait),
                                   wanted.words ? wanted.words : "other events order all that conflicts");
    wrp_graph *graph;
    wrp_error err;
    trial->tries++;
    r->left_out = wait;
    wrp_status status = wrp_capture(r->stream, NULL, record_unbound, r, &graph, &err);
    r->left_out = r->failed = NULL;
    if (wanted.fault == LEFT_UNJOINED && status != WRP_BAD_STATE)
        wrong_answer("the capture of %s: want status 'bad state', got '%s'", what, wrp_status_name(status));
    if (wanted.fault != LEFT_UNJOINED) {
        job_require(status, pool_format(&trial->memory, "the capture of %s,", what), &err);
        expect_races_in_graph(graph, wanted.fault ? WRP_RACE : WRP_OK, what);
        if (wanted.fault && !trial->has_saved_a_race && !r->t->unsaveable) check_saved_race(trial, graph, what);
    }
    wrp_graph_release(graph);
    rig_release_temporaries(r);
}

static void try_waits_in(wait_trial *trial, const statement_list *body) {
    EACH (item, *body) {
        if ((*item)->kind == DO_EVENT_WAIT && trial->tries < MOST_TRIES) try_without(trial, *item);
        /* A child is captured once. */
        for (size_t which = 0; which < 2 && (*item)->kind != DO_CHILD; which++)
            try_waits_in(trial, &(*item)->bodies[which]);
    }
}

void try_without_each_wait(rig *r, const mode_job *job) {
    if (!r->t->event_count || r->t->is_flattened) return;
    wait_trial trial = {.rig = r, .job = job};
    capture_children(r, job);
    job_phase("while capturing it without a wait");
    try_waits_in(&trial, &r->t->step);
    pool_free(&trial.memory);
}
