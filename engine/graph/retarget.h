/* A program whose modules are source belongs to whichever device loads it. */
#ifndef WRP_GRAPH_RETARGET_H
#define WRP_GRAPH_RETARGET_H

#include "engine/graph/device.h"

/* It has source modules, and no others. */
bool wrp_program_is_portable(const wrp_program *program);
/* Makes a portable program the one that the device would have captured, and checks its operations again. */
WRP_MUST_USE wrp_status wrp_program_retarget(wrp_program *program, const wrp_device *device, wrp_error *err);

#endif
