/* The writer stores the pattern of a fill that is in no body as whole 4-byte words, without the bytes after the last.
 * The record's size still counts them, so the reader takes them from what follows. */
#include "conformance/faults/fault.h"
#include "engine/format/stream.h"

WRAP(wrp_status, wrp_stream_write, wrp_writer *out, const wrp_program *program, wrp_error *err) {
    size_t at = out->bytes.count + sizeof(uint32_t);
    WRP_TRY(real_wrp_stream_write(out, program, err));
    while (!out->failed && at < out->bytes.count) {
        struct {
            uint32_t opcode, size;
        } record;
        memcpy(&record, out->bytes.items + at, sizeof record);
        size_t omitted = record.opcode == WRP_OP_MEMTILE ? record.size % sizeof(uint32_t) : 0;
        at += record.size - omitted;
        out->bytes.count -= omitted;
        memmove(out->bytes.items + at, out->bytes.items + at + omitted, out->bytes.count - at);
    }
    return WRP_OK;
}
