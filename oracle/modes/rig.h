/* A workload's memory and modules on a device, and its statements as calls of the public API. */
#ifndef ORACLE_MODES_RIG_H
#define ORACLE_MODES_RIG_H

#include "oracle/modes/modes.h"

typedef struct rig {
    pool memory;
    const wrp_case *t;
    wrp_device *device;
    wrp_stream *stream;
    wrp_module **modules;
    wrp_object **objects;
    uint64_t *handles;    /* for each object, even once it is released */
    wrp_buffer **buffers; /* for each case_buffer; NULL while the rig holds none */
    void **addresses;     /* for each case_buffer: where it is, or last was */
    uint8_t **host;       /* for each block: the memory of a foreign one, or the last contents of a temporary */
    bool capturing;
} rig;

/* On the guarded heap, with the case's limits. Its modules are linked in the scratch folder, not the user's cache. */
wrp_device *open_device(const mode_job *job, const wrp_case *t, uint64_t flags);

/* Blocks start with their contents from before the capture. */
void rig_open(rig *r, const mode_job *job, const wrp_case *t, uint64_t device_flags);
void rig_release_buffer(rig *r, size_t buffer);
void rig_release_modules_and_objects(rig *r);
void rig_close(rig *r);

/* These take a rig, as a subject's functions do. */
void rig_put(void *state, size_t index, const uint8_t *bytes);
void rig_get(void *state, size_t index, uint8_t *bytes);

wrp_view rig_view(const rig *r, wrp_view view);
/* While `capturing`, a WRP_PAUSED body is issued between a pause and a resume. Otherwise it is skipped. */
wrp_status rig_issue(rig *r, const statement_list *statements, wrp_error *err);

#endif
