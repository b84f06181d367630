#include "engine/format/linked.h"

#include <string.h>

typedef struct trailer {
    wrp_digest object, library;
    uint32_t version;
    char magic[4];
} trailer;

_Static_assert(sizeof(trailer) == 40, "it is stored as it is");

static trailer trailer_for(wrp_digest object, wrp_bytes library) {
    return (trailer){object, wrp_digest_of(library, 0), 1, {'w', 'L', 'N', 'K'}};
}

wrp_linked_name wrp_linked_name_for(wrp_digest object) {
    wrp_linked_name name;
    snprintf(name.text, sizeof name.text, "linked_%s.so", wrp_digest_hex(object).digits);
    return name;
}

wrp_status wrp_linked_read(wrp_bytes contents, wrp_digest object, wrp_bytes *library, wrp_error *err) {
    trailer found;
    if (contents.size < sizeof found) return WRP_FAIL(err, WRP_MALFORMED, "it is cut short at byte %zu", contents.size);
    *library = (wrp_bytes){contents.data, contents.size - sizeof found};
    memcpy(&found, (const uint8_t *)contents.data + library->size, sizeof found);
    trailer wanted = trailer_for(object, *library);
    if (memcmp(found.magic, wanted.magic, sizeof found.magic) != 0)
        return WRP_FAIL(err, WRP_MALFORMED, "it is cut short, or was changed after it was linked");
    if (found.version != wanted.version)
        return WRP_FAIL(err, WRP_UNSUPPORTED, "its version is %" PRIu32 ", and this release reads %" PRIu32,
                        found.version, wanted.version);
    if (!wrp_digests_equal(found.object, object))
        return WRP_FAIL(err, WRP_MALFORMED, "it was linked from another module");
    if (!wrp_digests_equal(found.library, wanted.library))
        return WRP_FAIL(err, WRP_MALFORMED, "it does not match its checksum");
    return WRP_OK;
}

wrp_status wrp_linked_write(const char *folder, wrp_digest object, wrp_bytes library, uint64_t save_flags,
                            wrp_error *err) {
    wrp_path path;
    wrp_sink sink;
    trailer end = trailer_for(object, library);
    WRP_TRY(wrp_path_format(&path, err, "%s/%s", folder, wrp_linked_name_for(object).text));
    WRP_TRY(wrp_sink_open(&sink, path.text, save_flags, err));
    wrp_status status = wrp_sink_write(&sink, library.data, library.size, err);
    if (status == WRP_OK) status = wrp_sink_write(&sink, &end, sizeof end, err);
    return wrp_sink_close(&sink, status, err);
}
