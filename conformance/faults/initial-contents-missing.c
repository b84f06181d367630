/* The writer saves the contents of bindings only, and zeros for every other region. */
#include "conformance/faults/fault.h"
#include "engine/format/regions.h"

typedef struct snapshot {
    const wrp_program *program;
    wrp_contents contents;
} snapshot;

static wrp_status read_if_bound(void *user, wrp_ref start, void *data, size_t size, wrp_error *err) {
    const snapshot *of = user;
    WRP_EACH (binding, of->program->bindings)
        if (binding->start.region == start.region) return of->contents.read(of->contents.user, start, data, size, err);
    memset(data, 0, size);
    return WRP_OK;
}

WRAP(wrp_status, wrp_regions_write, wrp_sink *sink, const wrp_program *program, wrp_contents contents, wrp_error *err) {
    return real_wrp_regions_write(sink, program, (wrp_contents){read_if_bound, &(snapshot){program, contents}}, err);
}
