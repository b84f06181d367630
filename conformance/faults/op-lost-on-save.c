/* The writer leaves out scans that are in no body. The live graph has them. */
#include "conformance/faults/forgery.h"
#include "engine/format/stream.h"

WRAP(wrp_status, wrp_stream_write, wrp_writer *out, const wrp_program *program, wrp_error *err) {
    forgery forged = forgery_begin(program);
    wrp_op *ops = program->ops.items;
    size_t kept = 0;
    for (size_t at = 0, count; at < program->ops.count; at += count) {
        count = (size_t)(wrp_op_next(ops + at) - (ops + at));
        if (ops[at].opcode == WRP_OP_SCAN) continue;
        memmove(ops + kept, ops + at, count * sizeof *ops);
        kept += count;
    }
    forged.program->ops.count = kept;
    return forgery_end(&forged, real_wrp_stream_write(out, program, err));
}
