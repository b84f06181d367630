#include "engine/base/writer.h"

#include <string.h>

static uint8_t *extend(wrp_writer *writer, size_t size) {
    if (!writer->failed && !WRP_LIST_RESERVE(writer->allocator, writer->bytes, size)) writer->failed = true;
    if (writer->failed || !size) return NULL;
    writer->bytes.count += size;
    return writer->bytes.items + writer->bytes.count - size;
}

void wrp_put_bytes(wrp_writer *writer, const void *data, size_t size) {
    uint8_t *room = extend(writer, size);
    if (room) memcpy(room, data, size);
}

void wrp_put_zeros(wrp_writer *writer, size_t size) {
    uint8_t *room = extend(writer, size);
    if (room) memset(room, 0, size);
}

void wrp_put_integer(wrp_writer *writer, uint64_t value, size_t size) {
    wrp_put_bytes(writer, &value, size);
}

void wrp_put_at(wrp_writer *writer, size_t at, const void *data, size_t size) {
    if (!writer->failed) memcpy(writer->bytes.items + at, data, size);
}

wrp_status wrp_writer_check(const wrp_writer *writer, const char *what, wrp_error *err) {
    return writer->failed ? WRP_FAIL_NO_MEMORY(err, what) : WRP_OK;
}

void wrp_writer_deinit(wrp_writer *writer) {
    WRP_LIST_DESTROY(writer->allocator, writer->bytes);
}
