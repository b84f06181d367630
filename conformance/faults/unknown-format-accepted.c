/* The loader reads a file of a later format than Warp's 15 as if it were 15. It changes no result. */
#include "conformance/faults/fault.h"
#include "engine/base/files.h"

WRAP(wrp_status, wrp_source_read, const wrp_source *source, uint64_t offset, void *data, size_t size, wrp_error *err) {
    WRP_TRY(real_wrp_source_read(source, offset, data, size, err));
    struct {
        char magic[4];
        uint32_t version;
    } header;
    if (offset || size < sizeof header) return WRP_OK;
    memcpy(&header, data, sizeof header);
    if (memcmp(header.magic, "WRP1", sizeof header.magic) == 0) header.version = WRP_MIN(header.version, 15);
    memcpy(data, &header, sizeof header);
    return WRP_OK;
}
