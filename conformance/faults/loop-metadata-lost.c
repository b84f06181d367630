/* The writer stores a while as an if, so a loaded loop takes one turn at most. */
#include "conformance/faults/forgery.h"
#include "engine/format/stream.h"

WRAP(wrp_status, wrp_stream_write, wrp_writer *out, const wrp_program *program, wrp_error *err) {
    forgery forged = forgery_begin(program);
    WRP_EACH (op, program->ops)
        if (op->opcode == WRP_OP_WHILE) op->opcode = WRP_OP_IF;
    return forgery_end(&forged, real_wrp_stream_write(out, program, err));
}
