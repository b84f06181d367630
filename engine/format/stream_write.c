#include "engine/format/stream.h"

enum {
    RECORD_SIZE_AT = 4,
    BODY_SIZES_AT = 24
};

static wrp_status write_records(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                                const wrp_op *first, size_t op_count, uint32_t *record_count, wrp_error *err);

static void write_fields(wrp_writer *out, const wrp_program *program, const wrp_format *format, wrp_opcode opcode,
                         const void *fields) {
    const wrp_op_desc *desc = wrp_op_desc_of(opcode);
    size_t start = out->bytes.count;
    wrp_put_integer(out, opcode, 4);
    wrp_put_zeros(out, desc->fixed_size - 4);
    for (const wrp_field *field = desc->fields; field->name; field++) {
        if (field->wire == WRP_WIRE_REF) {
            wrp_ref ref = *WRP_MEMBER(const wrp_ref, fields, field);
            uint32_t id = wrp_program_region_id(program, ref);
            wrp_put_at(out, start + field->at, &id, sizeof id);
            if (field->offset_at) wrp_put_at(out, start + field->offset_at, &ref.offset, sizeof ref.offset);
        } else if (field->wire == WRP_WIRE_TAIL) {
            wrp_bytes tail = *WRP_MEMBER(const wrp_bytes, fields, field);
            wrp_put_bytes(out, tail.data, tail.size);
        } else if (wrp_format_is_since(format, field->since_wrpx)) {
            wrp_put_at(out, start + field->at, WRP_MEMBER(const uint64_t, fields, field), wrp_wire_size(field->wire));
        }
    }
}

static wrp_status write_bodies(wrp_writer *out, size_t record_at, const wrp_program *program, const wrp_format *format,
                               const wrp_op *op, wrp_error *err) {
    const wrp_op *first = op + 1;
    for (size_t which = 0; which < 2; first += op->body_ops[which++]) {
        size_t start = out->bytes.count;
        uint32_t size_and_count[2];
        WRP_TRY(write_records(out, program, format, first, op->body_ops[which], &size_and_count[1], err));
        size_and_count[0] = (uint32_t)(out->bytes.count - start);
        wrp_put_at(out, record_at + BODY_SIZES_AT + which * sizeof size_and_count, size_and_count,
                   sizeof size_and_count);
    }
    return WRP_OK;
}

static wrp_status write_record(wrp_writer *out, const wrp_program *program, const wrp_format *format, const wrp_op *op,
                               wrp_error *err) {
    size_t start = out->bytes.count;
    if (op->opcode == WRP_OP_WRITE) {
        /* Warp's CPU replay skips an inline write, and reports success. */
        const wrp_write_op *write = op->fields;
        wrp_memtile_op once = {.dst = write->dst, .pattern_size = write->size, .repeats = 1, .pattern = write->data};
        write_fields(out, program, format, WRP_OP_MEMTILE, &once);
    } else {
        write_fields(out, program, format, op->opcode, op->fields);
    }
    if (op->opcode == WRP_OP_LAUNCH) wrp_launch_record_write(out, start, program, format, op->fields);
    if (wrp_has_bodies(op->opcode)) WRP_TRY(write_bodies(out, start, program, format, op, err));

    size_t size = out->bytes.count - start;
    wrp_put_at(out, start + RECORD_SIZE_AT, &size, 4);
    if (size <= UINT32_MAX) return WRP_OK;
    wrp_error_set(err, WRP_UNSUPPORTED, "its record would take %zu bytes, and a file allows under 4 GiB", size);
    wrp_op_locate_error(program, op, err);
    return WRP_UNSUPPORTED;
}

static wrp_status write_records(wrp_writer *out, const wrp_program *program, const wrp_format *format,
                                const wrp_op *first, size_t op_count, uint32_t *record_count, wrp_error *err) {
    *record_count = 0;
    for (const wrp_op *op = first; op_count && op < first + op_count; op = wrp_op_next(op), ++*record_count)
        WRP_TRY(write_record(out, program, format, op, err));
    return WRP_OK;
}

wrp_status wrp_stream_write(wrp_writer *out, const wrp_program *program, wrp_error *err) {
    size_t start = out->bytes.count;
    uint32_t count;
    wrp_put_zeros(out, sizeof count);
    WRP_TRY(write_records(out, program, wrp_format_for(program), program->ops.items, program->ops.count, &count, err));
    wrp_put_at(out, start, &count, sizeof count);
    return WRP_OK;
}
