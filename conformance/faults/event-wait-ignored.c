/* In any order but that of the calls, the CPU lets a body's first stream run on past its waits. */
#include "conformance/faults/fault.h"
#include "conformance/faults/lost_edges.h"
#include "engine/cpu/schedule.h"

WRAP(wrp_status, wrp_schedule_init, wrp_schedule *schedule, const wrp_program *program, wrp_arena *arena,
     wrp_error *err) {
    WRP_TRY(real_wrp_schedule_init(schedule, program, arena, err));
    schedule->links = without_joins(schedule->links, program, arena);
    return WRP_OK;
}
