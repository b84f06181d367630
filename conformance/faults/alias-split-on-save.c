/* The writer stores the first slice that a kernel is given, if it starts past the front of its region, with a copy of
 * that region. Loaded, it no longer shares memory with the other views of its buffer. */
#include "conformance/faults/forgery.h"
#include "engine/format/save.h"

typedef struct split {
    wrp_contents contents;
    wrp_ref slice;
    int32_t new_region;
} split;

static wrp_status read_contents(void *user, wrp_ref start, void *data, size_t size, wrp_error *err) {
    const split *made = user;
    if (start.region == made->new_region) start.region = made->slice.region;
    return made->contents.read(made->contents.user, start, data, size, err);
}

static void move_slice(void *user, wrp_ref *ref) {
    split *made = user;
    if (!wrp_ref_present(made->slice) && ref->offset) made->slice = *ref;
    if (ref->region == made->slice.region && ref->offset == made->slice.offset) ref->region = made->new_region;
}

WRAP(wrp_status, wrp_program_save, const wrp_program *program, wrp_contents contents, const char *path, uint64_t flags,
     wrp_error *err) {
    forgery forged = forgery_begin(program);
    size_t count = program->regions.count;
    split made = {contents, WRP_NO_REF, (int32_t)count};
    WRP_EACH (op, program->ops)
        if (op->opcode == WRP_OP_LAUNCH) wrp_op_each_ref(op, move_slice, &made);
    if (wrp_ref_present(made.slice)) {
        wrp_region *regions = wrp_arena_take(&forged.arena, count + 1, sizeof *regions);
        memcpy(regions, program->regions.items, count * sizeof *regions);
        regions[count] = regions[made.slice.region];
        regions[count].id = regions[count - 1].id + 1;
        forged.program->regions.items = regions;
        forged.program->regions.count++;
    }
    return forgery_end(&forged, real_wrp_program_save(program, (wrp_contents){read_contents, &made}, path, flags, err));
}
