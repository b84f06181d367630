/* The regions that lie in the host's memory, whatever the device. */
#include "engine/format/additions.h"

static wrp_status read_entry(wrp_file *file, wrp_reader *in, wrp_error *err) {
    int32_t region;
    WRP_TRY(wrp_file_region(file, wrp_read_u32(in), "it", &region, err));
    if (region == WRP_NO_REGION) return WRP_FAIL(err, WRP_MALFORMED, "it names no region");
    file->program.regions.items[region].on_host = true;
    return WRP_OK;
}

static uint32_t write_entries(wrp_writer *out, const wrp_program *program) {
    uint32_t count = 0;
    WRP_EACH (region, program->regions) {
        count += region->on_host;
        if (out && region->on_host) wrp_put_integer(out, region->id, 4);
    }
    return count;
}

const wrp_addition wrp_addition_host_regions = {"host region", "host regions", "some of its memory is the host's", 4,
                                                read_entry,    write_entries};
