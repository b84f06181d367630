#ifndef ORACLE_MODES_DAMAGE_H
#define ORACLE_MODES_DAMAGE_H

#include "wrp.h"

/* Damages copies of a file that the engine saved, in one way each, and fails the job unless the device refuses them
 * all. `path` ends in ".wrp", and has its modules beside it. */
void expect_damage_refused(wrp_device *device, const char *path);

#endif
