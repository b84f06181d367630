#include "engine/format/objects.h"
#include "engine/format/suspicions.h"

static void note_written(wrp_region_use *use, uint64_t from, uint64_t to) {
    use->written_from = use->written_to ? WRP_MIN(use->written_from, from) : from;
    use->written_to = WRP_MAX(use->written_to, to);
}

static void note_use(void *uses, wrp_ref *ref) {
    ((wrp_region_use *)uses)[ref->region].is_used = true;
}

/* The file does not say what a kernel reads, so it is taken to write first. */
static void note_argument(void *uses, wrp_ref *ref) {
    note_written(&((wrp_region_use *)uses)[ref->region], 0, UINT64_MAX);
}

static wrp_status check_read(wrp_file *file, const wrp_op *op, const wrp_span *span, wrp_region_use *use,
                             wrp_error *err) {
    const wrp_region *region = &file->program.regions.items[span->start.region];
    if (!region->size_only || use->is_bound || use->was_warned_of ||
        wrp_overlap(span->start.offset, span->size, use->written_from, use->written_to - use->written_from))
        return WRP_OK;
    use->was_warned_of = true;
    return wrp_file_warn_at(file, op, err,
                            "%s reads region %" PRIu32 " before it is written, and the file has only its size; "
                            "fill it in the capture, or allocate it before",
                            span->name, region->id);
}

static bool writes_every_byte(const wrp_op *op) {
    return op->opcode == WRP_OP_MEMSET || op->opcode == WRP_OP_MEMTILE || op->opcode == WRP_OP_MEMCPY ||
           op->opcode == WRP_OP_WRITE;
}

static wrp_status follow(wrp_file *file, const wrp_op *op, bool always_runs, wrp_region_use *uses, wrp_error *err) {
    if (op->opcode == WRP_OP_ALLOC) return WRP_OK; /* it leaves the contents unspecified */
    wrp_footprint footprint = {0};
    if (op->opcode == WRP_OP_LAUNCH)
        wrp_op_each_ref(op, note_argument, uses);
    else
        WRP_TRY(wrp_op_check(&file->program, op, &footprint, err));
    const wrp_span *end = footprint.spans + footprint.span_count;
    for (const wrp_span *span = footprint.spans; span < end; span++) {
        if (!span->size || !(span->access & WRP_READS)) continue;
        WRP_TRY(check_read(file, op, span, &uses[span->start.region], err));
        uses[span->start.region].is_used = true;
    }
    for (const wrp_span *span = footprint.spans; span < end; span++) {
        if (!span->size || !(span->access & WRP_WRITES)) continue;
        wrp_region_use *use = &uses[span->start.region];
        uint64_t from = span->start.offset, to = from + span->size;
        if (always_runs && writes_every_byte(op) && !use->is_used) use->dead_from = from, use->dead_to = to;
        note_written(use, from, to);
    }
    wrp_op_each_ref(op, note_use, uses);
    return WRP_OK;
}

wrp_status wrp_suspect_uses(wrp_file *file, wrp_region_use *uses, wrp_error *err) {
    const wrp_program *program = &file->program;
    WRP_EACH (binding, program->bindings)
        if (wrp_ref_present(binding->start)) uses[binding->start.region].is_bound = true;
    WRP_EACH (object, program->objects)
        for (size_t which = 0; which < WRP_OBJECT_ARRAYS; which++)
            if (wrp_ref_present(object->arrays[which])) uses[object->arrays[which].region].is_used = true;
    WRP_EACH (place, program->pointers) {
        uint32_t region;
        WRP_TRY(wrp_file_stored_target(file, *place, &region, err));
        if (region >= program->regions.count) continue;
        uses[region].is_used = true;
        note_written(&uses[region], 0, UINT64_MAX);
    }
    const wrp_op *next_at_top = program->ops.items;
    WRP_EACH (op, program->ops) {
        WRP_TRY(follow(file, op, op == next_at_top, uses, err));
        if (op == next_at_top) next_at_top = wrp_op_next(op);
    }
    WRP_EACH (binding, program->bindings)
        if (binding->size && wrp_ref_present(binding->start) && !uses[binding->start.region].is_used)
            WRP_TRY(wrp_file_warn(file, err,
                                  "binding '%.200s' is unused: no operation is given its region %" PRIu32
                                  ", so its work was not recorded, or goes through an address that was not saved",
                                  binding->name, wrp_program_region_id(program, binding->start)));
    if (!program->handles.count || program->objects.count || program->pointers.count) return WRP_OK;
    return wrp_file_warn(file, err,
                         "region %" PRIu32 " has a handle slot, and the file has no object, so a kernel that queries "
                         "that handle crashes; store each mesh's id there before saving",
                         wrp_program_region_id(program, program->handles.items[0]));
}
