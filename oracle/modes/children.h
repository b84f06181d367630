/* Makes a workload's child graphs, ahead of its own capture. */
#ifndef ORACLE_MODES_CHILDREN_H
#define ORACLE_MODES_CHILDREN_H

#include "oracle/modes/rig.h"

/* Unless the rig has them. A block that a loaded child uses may move, with its contents, into that child's memory. */
void capture_children(rig *r, const mode_job *job);

#endif
