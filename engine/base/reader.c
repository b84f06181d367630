#include "engine/base/reader.h"

#include <string.h>

wrp_bytes wrp_read_bytes(wrp_reader *reader, uint64_t size) {
    if (reader->overrun || size > wrp_reader_left(reader)) {
        reader->overrun = true;
        return (wrp_bytes){0};
    }
    if (!size) return (wrp_bytes){0};
    reader->at += size;
    return (wrp_bytes){reader->data + reader->at - size, size};
}

wrp_reader wrp_read_slice(wrp_reader *reader, uint64_t size) {
    uint64_t origin = wrp_reader_position(reader);
    wrp_bytes bytes = wrp_read_bytes(reader, size);
    return (wrp_reader){.data = bytes.data, .size = bytes.size, .origin = origin, .overrun = reader->overrun};
}

static uint64_t read_integer(wrp_reader *reader, size_t size) {
    uint64_t value = 0;
    wrp_bytes bytes = wrp_read_bytes(reader, size);
    if (bytes.size) memcpy(&value, bytes.data, size);
    return value;
}

uint8_t wrp_read_u8(wrp_reader *reader) {
    return (uint8_t)read_integer(reader, 1);
}

uint16_t wrp_read_u16(wrp_reader *reader) {
    return (uint16_t)read_integer(reader, 2);
}

uint32_t wrp_read_u32(wrp_reader *reader) {
    return (uint32_t)read_integer(reader, 4);
}

uint64_t wrp_read_u64(wrp_reader *reader) {
    return read_integer(reader, 8);
}

wrp_status wrp_reader_check(const wrp_reader *reader, const char *what, wrp_error *err) {
    if (!reader->overrun) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "%s is cut short at byte %" PRIu64, what, wrp_reader_position(reader));
}

wrp_status wrp_reader_expect(const wrp_reader *reader, uint64_t count, uint64_t entry_size, const char *what,
                             wrp_error *err) {
    if (count <= wrp_reader_left(reader) / entry_size) return WRP_OK;
    return WRP_FAIL(err, WRP_MALFORMED, "%" PRIu64 " %s do not fit in the %zu bytes left at byte %" PRIu64, count, what,
                    wrp_reader_left(reader), wrp_reader_position(reader));
}
