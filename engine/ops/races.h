/* Looks for two operations that conflict, and that no event orders. */
#ifndef WRP_OPS_RACES_H
#define WRP_OPS_RACES_H

#include "engine/ops/accesses.h"

/* What the search needs to know beyond the program. It is asked for only if there are streams. */
typedef struct wrp_race_setting {
    uint32_t *stored; /* as for a wrp_access_finder */
    wrp_ref *homes;   /* for each region, where its first byte lies; at first that is itself */
} wrp_race_setting;

WRP_MUST_USE wrp_status wrp_program_check_races(const wrp_program *program,
                                                wrp_status (*describe)(void *user, wrp_race_setting setting,
                                                                       wrp_error *err),
                                                void *user, wrp_error *err);

#endif
