/* A workload's memory and modules on a device, and its statements as calls of the public API. */
#ifndef ORACLE_MODES_RIG_H
#define ORACLE_MODES_RIG_H

#include "oracle/modes/chart.h"
#include "oracle/modes/modes.h"

typedef struct rig {
    pool memory;
    const wrp_case *t;
    wrp_device *device;
    wrp_stream *stream; /* the default one, which is also the first of these: */
    wrp_stream **streams;
    wrp_event **events;
    wrp_graph **children; /* NULL until they are captured */
    wrp_module **modules;
    wrp_object **objects;
    uint64_t *anchors;    /* even for what is released */
    wrp_buffer **buffers; /* for each case_buffer; NULL while the rig holds none */
    void **addresses;     /* for each case_buffer: where it is, or last was */
    uint8_t **host; /* for each block: the CPU's memory of a foreign one, a value, or a temporary's last contents */
    wrp_buffer **backing; /* for each block: a GPU's memory of a foreign one, which no operation is given */
    bool capturing;
    bool is_sibling; /* values are then changed, and nothing may run */
    const statement *left_out;
    const statement *failed; /* the innermost that rig_issue last saw fail */
} rig;

/* On the guarded heap, with the case's limits. Its modules are linked in the scratch folder, not the user's cache. */
wrp_device *open_device(const mode_job *job, const wrp_case *t, uint64_t flags);

/* Those that a device needs to load the case's graph. */
uint64_t flags_for_loading(const wrp_case *t);

wrp_module *load_case_module(const mode_job *job, const wrp_case *t, wrp_device *device, case_module wanted);

/* Blocks start with their contents from before the capture. */
void rig_open(rig *r, const mode_job *job, const wrp_case *t, uint64_t device_flags);
void rig_release_buffer(rig *r, size_t buffer);
void rig_release_temporaries(rig *r);
/* Modules, objects, children, events and further streams. */
void rig_release_all_but_memory(rig *r);
void rig_close(rig *r);

/* These take a rig, as a subject's functions do. */
void rig_put(void *state, size_t index, const uint8_t *bytes);
void rig_get(void *state, size_t index, uint8_t *bytes);

/* By address, since holding on to a released temporary would do the graph's job for it. */
place rig_locate(const rig *r, wrp_graph *graph, const case_buffer *buffer);

static inline wrp_stream *rig_stream(const rig *r, const statement *s) {
    return r->t->is_flattened ? r->stream : r->streams[s->stream];
}

wrp_view rig_view(const rig *r, wrp_view view);
/* While `capturing`, a WRP_PAUSED body is issued between a pause and a resume. Otherwise it is skipped. */
wrp_status rig_issue(rig *r, const statement_list *statements, wrp_error *err);
/* Fails the job for a capture that failed, naming the operation. */
void require_captured(rig *r, wrp_status status, const wrp_error *err);

/* A GPU reports a failed launch when it is waited for. The oracle waits only in a round that must fail, so that in the
 * others it is the engine that has to. */
wrp_status await_expected_failure(const wrp_case *t, wrp_stream *stream, int round, wrp_status status, wrp_error *err);
/* Ends the job as a skip if this is the CUDA backend's refusal, by name, of something that it does not have. */
void skip_if_refused_by_name(const rig *r, wrp_status status, const wrp_error *err);

#endif
