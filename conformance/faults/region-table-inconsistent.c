/* The loader accepts a region that is listed twice, with the first entry's size and the second one's contents.
 * It changes no result. */
#include "conformance/faults/fault.h"

WRAP(wrp_status, wrp_program_add_region, wrp_program *program, wrp_region region, wrp_error *err) {
    uint32_t earlier = wrp_program_find_region(program, region.id);
    if (earlier == WRP_MAP_ABSENT) return real_wrp_program_add_region(program, region, err);
    region.size = program->regions.items[earlier].size;
    program->regions.items[earlier] = region;
    return WRP_OK;
}
