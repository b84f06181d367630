/* What else a process does between the capture of a graph and its launches, as the workload's options ask. */
#ifndef ORACLE_MODES_DISTURB_H
#define ORACLE_MODES_DISTURB_H

#include "oracle/modes/rig.h"

/* Fill in the first three, and leave the rest zero. */
typedef struct disturbance {
    const mode_job *job;
    const wrp_case *t;
    wrp_device *device;
    pool memory;
    LIST(wrp_buffer *) bystanders;
    LIST(wrp_module *) modules;
    LIST(wrp_graph *) graphs;
} disturbance;

void disturb(disturbance *d);
/* Fails the job if memory that got a new owner has been written. */
void check_bystanders(disturbance *d, const char *stage);
void end_disturbance(disturbance *d);

#endif
