#include "engine/format/stream.h"

enum {
    RECORD_HEADER_SIZE = 8,
    BODY_SIZES_AT = 24
};

static wrp_status read_records(wrp_file *file, wrp_reader *in, uint32_t count, uint64_t depth, wrp_error *err);

static uint64_t number_at(wrp_reader fixed, size_t at, size_t size) {
    fixed.at = at;
    return size == 1 ? wrp_read_u8(&fixed) : size == 4 ? wrp_read_u32(&fixed) : wrp_read_u64(&fixed);
}

static wrp_status read_tail(wrp_file *file, wrp_reader *rest, uint64_t size, wrp_bytes *tail, wrp_error *err) {
    wrp_bytes bytes = wrp_read_bytes(rest, size);
    WRP_TRY(wrp_reader_check(rest, "the record", err));
    *tail = (wrp_bytes){wrp_arena_copy(&file->program.fields, bytes.data, bytes.size), bytes.size};
    return tail->data ? WRP_OK : WRP_FAIL_NO_MEMORY(err, "an operation");
}

static wrp_status read_fields(wrp_file *file, const wrp_op_desc *desc, wrp_reader fixed, wrp_reader *rest, void *fields,
                              wrp_error *err) {
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (field->wire == WRP_WIRE_REF) {
            wrp_ref *ref = WRP_MEMBER(wrp_ref, fields, field);
            WRP_TRY(wrp_file_region(file, (uint32_t)number_at(fixed, field->at, 4), field->name, &ref->region, err));
            if (field->offset_at && wrp_ref_present(*ref)) ref->offset = number_at(fixed, field->offset_at, 8);
        } else if (field->wire == WRP_WIRE_TAIL) {
            uint64_t size = desc->tail_size(fields, wrp_reader_left(rest));
            WRP_TRY(read_tail(file, rest, size, WRP_MEMBER(wrp_bytes, fields, field), err));
        } else if (wrp_format_is_since(file->format, field->since_wrpx)) {
            *WRP_MEMBER(uint64_t, fields, field) = number_at(fixed, field->at, wrp_wire_size(field->wire));
        }
    }
    return WRP_OK;
}

/* Where versions give the same bytes another meaning. */
static wrp_status apply_version(const wrp_file *file, const wrp_op *op, wrp_error *err) {
    const wrp_format *format = file->format;
    if (op->opcode == WRP_OP_SEGMENTED_SORT)
        ((wrp_segmented_sort_op *)op->fields)->strict |=
            format->strict_segments && file->program.target == WRP_TARGET_CPU;
    if (op->opcode != WRP_OP_LAUNCH) return WRP_OK;
    wrp_launch_op *launch = op->fields;
    launch->fixed_bounds |= format->launch == WRP_LAUNCH_FLAT;
    for (int axis = 0; axis < WRP_MAX_RANK; axis++)
        if (launch->extents[axis] > INT32_MAX && (!format->wide_extents || launch->fixed_bounds))
            return WRP_FAIL(err, WRP_MALFORMED, "extents[%d] is 0x%" PRIx64 ", outside 0 to %d", axis,
                            launch->extents[axis], INT32_MAX);
    return WRP_OK;
}

/* Adds the operation itself, without its bodies. */
static wrp_status read_op(wrp_file *file, wrp_op op, wrp_reader fixed, wrp_reader *rest, wrp_error *err) {
    const wrp_op_desc *desc = wrp_op_desc_of(op.opcode);
    WRP_TRY(wrp_reader_check(&fixed, "the record", err));
    op.fields = wrp_arena_take(&file->program.fields, 1, desc->struct_size);
    if (!op.fields) return WRP_FAIL_NO_MEMORY(err, "an operation");
    WRP_TRY(read_fields(file, desc, fixed, rest, op.fields, err));
    WRP_TRY(apply_version(file, &op, err));
    if (op.opcode == WRP_OP_LAUNCH) WRP_TRY(wrp_launch_record_read(file, fixed, rest, op.fields, err));
    wrp_footprint footprint;
    WRP_TRY(wrp_op_check(&file->program, &op, &footprint, err));
    if (footprint.scratch_size > file->scratch_size) {
        WRP_TRY_AT(wrp_file_charge(file, footprint.scratch_size - file->scratch_size, err), err, "its scratch");
        file->scratch_size = footprint.scratch_size;
    }
    if (footprint.warp_refuses && !file->format->extended) footprint.warning = "Warp would refuse its operands";
    if (footprint.warp_differs && !file->format->extended)
        footprint.warning = "an output overlaps another operand, so Warp may give other results";
    if (footprint.warning)
        WRP_TRY(wrp_file_warn(file, err, "op %zu (%s) at byte %" PRIu64 ": %s", file->program.ops.count, desc->name,
                              op.position, footprint.warning));
    return wrp_program_add_op(&file->program, op, err);
}

static wrp_status fail_at(const wrp_program *program, size_t index, wrp_status status, wrp_error *err) {
    wrp_op_locate_error(program, &program->ops.items[index], err);
    return status;
}

static wrp_status read_bodies(wrp_file *file, wrp_reader fixed, wrp_reader *rest, uint64_t depth, wrp_error *err) {
    wrp_program *program = &file->program;
    size_t owner = program->ops.count - 1;
    if (depth >= program->limits.nesting)
        return fail_at(program, owner,
                       WRP_FAIL(err, WRP_OVER_LIMIT, "bodies nest too deep; the limit nesting is %" PRIu64,
                                program->limits.nesting),
                       err);
    fixed.at = BODY_SIZES_AT;
    for (size_t which = 0; which < 2; which++) {
        uint32_t size = wrp_read_u32(&fixed), count = wrp_read_u32(&fixed);
        wrp_reader body = wrp_read_slice(rest, size);
        const char *fault = body.overrun ? "a body runs past the record" : NULL;
        if (which && (size || count) && program->ops.items[owner].opcode != WRP_OP_IF)
            fault = program->ops.items[owner].opcode == WRP_OP_WHILE ? "a while has a second body"
                                                                     : "a graph has a second body";
        size_t first = program->ops.count;
        if (!fault) WRP_TRY(read_records(file, &body, count, depth + 1, err));
        if (!fault && wrp_reader_left(&body)) fault = "a body holds more than its count of records";
        if (fault) return fail_at(program, owner, WRP_FAIL(err, WRP_MALFORMED, "%s", fault), err);
        program->ops.items[owner].body_ops[which] = (uint32_t)(program->ops.count - first);
    }
    return WRP_OK;
}

/* What Warp records under the opcodes that we do not run. */
static const char *unsupported_work(uint32_t opcode) {
    if (opcode == 21) return "a child graph that only Warp's recording process had";
    if (opcode >= 23 && opcode <= 25) return "Warp's own update of a mesh";
    return opcode >= 26 && opcode <= 28 ? "work on a volume" : NULL;
}

static wrp_status check_opcode(const wrp_format *format, uint32_t opcode, wrp_error *err) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode);
    if (unsupported_work(opcode))
        return WRP_FAIL(err, WRP_UNSUPPORTED, "opcode %" PRIu32 " is %s, which is not supported; recapture without it",
                        opcode, unsupported_work(opcode));
    if (!desc)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "unknown opcode %" PRIu32 "; use a newer wrp, or if the file is damaged, recapture", opcode);
    if (wrp_format_holds_op(format, opcode)) return WRP_OK;
    if (!format->extended && opcode >= WRP_OP_BVH_REFIT && opcode <= WRP_OP_HASH_GRID_UPDATE)
        return WRP_FAIL(err, WRP_UNSUPPORTED,
                        "opcode %" PRIu32 " (%s) names an object that no file of Warp's holds; recapture without it",
                        opcode, desc->name);
    return WRP_FAIL(err, WRP_UNSUPPORTED,
                    "opcode %" PRIu32 " (%s) is unknown to format %" PRIu32
                    "; the file is damaged or was relabelled, so restore it, or recapture",
                    opcode, desc->name, format->version);
}

static wrp_status read_header(const wrp_file *file, wrp_reader *in, uint32_t *opcode, wrp_reader *record,
                              wrp_error *err) {
    wrp_reader header = *in;
    *opcode = wrp_read_u32(&header);
    uint32_t size = wrp_read_u32(&header);
    WRP_TRY(wrp_reader_check(&header, "the record's header", err));
    WRP_TRY(check_opcode(file->format, *opcode, err));
    if (size > wrp_reader_left(in))
        return WRP_FAIL(err, WRP_MALFORMED, "the record has %" PRIu32 " bytes, and only %zu are left", size,
                        wrp_reader_left(in));
    *record = wrp_read_slice(in, size);
    return WRP_OK;
}

static wrp_status read_records(wrp_file *file, wrp_reader *in, uint32_t count, uint64_t depth, wrp_error *err) {
    WRP_TRY(wrp_reader_expect(in, count, RECORD_HEADER_SIZE, "records", err));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t opcode;
        wrp_reader record;
        uint64_t position = wrp_reader_position(in);
        size_t index = file->program.ops.count;
        WRP_TRY_AT(read_header(file, in, &opcode, &record, err), err, "op %zu at byte %" PRIu64, index, position);
        const wrp_op_desc *desc = wrp_op_desc_of(opcode);
        uint8_t widened[WRP_LAUNCH_FIXED_SIZE];
        wrp_reader fixed = opcode == WRP_OP_LAUNCH && file->format->launch != WRP_LAUNCH_FULL
                               ? wrp_old_launch_widen(file, &record, widened)
                               : wrp_read_slice(&record, desc->fixed_size);
        wrp_op op = {.opcode = (wrp_opcode)opcode, .position = position};
        WRP_TRY_AT(read_op(file, op, fixed, &record, err), err, "op %zu (%s) at byte %" PRIu64, index, desc->name,
                   position);
        if (wrp_has_bodies(opcode)) WRP_TRY(read_bodies(file, fixed, &record, depth, err));
        if (wrp_reader_left(&record))
            WRP_TRY(wrp_file_warn(file, err,
                                  "op %zu (%s) at byte %" PRIu64 ": the last %zu bytes of its record are ignored",
                                  index, desc->name, position, wrp_reader_left(&record)));
    }
    return WRP_OK;
}

wrp_status wrp_stream_check_count(const wrp_file *file, wrp_section section, wrp_error *err) {
    uint32_t count = 0;
    WRP_TRY(wrp_source_read(&file->source, section.offset, &count, WRP_MIN(sizeof count, section.size), err));
    /* A count that the section cannot hold is damage, which is reported later. */
    if (count > section.size / RECORD_HEADER_SIZE) return WRP_OK;
    WRP_TRY_AT(wrp_program_check_room(&file->program, count, err), err, "%" PRIu32 " records at byte %" PRIu64, count,
               section.offset);
    return WRP_OK;
}

static bool is_all_zeros(const wrp_reader *section) {
    return !section->data[0] && memcmp(section->data, section->data + 1, section->size - 1) == 0;
}

wrp_status wrp_stream_read(wrp_file *file, wrp_reader *section, wrp_error *err) {
    uint32_t count = wrp_read_u32(section);
    WRP_TRY(wrp_reader_check(section, "the operations section", err));
    WRP_TRY(read_records(file, section, count, 0, err));
    WRP_TRY(wrp_links_find(&file->program, &file->arena, WRP_MALFORMED, &file->links, err));
    if (!wrp_reader_left(section)) return WRP_OK;
    if (is_all_zeros(section))
        return WRP_FAIL(err, WRP_MALFORMED,
                        "the operations section at byte %" PRIu64
                        " is all zeros, as an unfinished download or copy leaves; get it again",
                        section->origin);
    return wrp_file_warn(file, err, "%zu bytes follow the last operation, at byte %" PRIu64 ", and are not run",
                         wrp_reader_left(section), wrp_reader_position(section));
}
