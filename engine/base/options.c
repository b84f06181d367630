#include "engine/base/options.h"

#include "engine/base/checked.h"
#include "engine/base/text.h"

#include <string.h>

enum {
    DEEPEST_NESTING = 1024,
    LONGEST_NAME = UINT16_MAX,
    LARGEST_STRUCT = 4096
};

wrp_status wrp_sized_read(void *ours, size_t our_size, const void *theirs, const char *type, wrp_error *err) {
    memset(ours, 0, our_size);
    if (!theirs) return WRP_OK;
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size || their_size > LARGEST_STRUCT || their_size % sizeof their_size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "struct_size is %zu; set it to sizeof(%s)", their_size, type);
    for (size_t i = our_size; i < their_size; i++)
        if (((const uint8_t *)theirs)[i])
            return WRP_FAIL(err, WRP_UNSUPPORTED, "%s sets a member that libwrp %s does not have", type, WRP_VERSION);
    memcpy(ours, theirs, WRP_MIN(our_size, their_size));
    return WRP_OK;
}

wrp_status wrp_sized_write(void *theirs, const void *ours, size_t our_size, const char *type, wrp_error *err) {
    size_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size <= sizeof their_size)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "set struct_size to sizeof(%s)", type);
    memcpy((char *)theirs + sizeof their_size, (const char *)ours + sizeof their_size,
           WRP_MIN(our_size, their_size) - sizeof their_size);
    return WRP_OK;
}

wrp_status wrp_flags_check(uint64_t flags, uint64_t known, const char *what, wrp_error *err) {
    if (!(flags & ~known)) return WRP_OK;
    return WRP_FAIL(err, WRP_UNSUPPORTED, "unknown %s flags 0x%" PRIx64, what, flags & ~known);
}

wrp_status wrp_limits_choose(const wrp_limits *given, wrp_limits *out, wrp_error *err) {
    WRP_TRY(WRP_SIZED_READ(wrp_limits, out, given, err));
    out->struct_size = sizeof *out;
    if (!out->loop_turns) out->loop_turns = UINT64_C(1) << 24;
    if (!out->nesting) out->nesting = DEEPEST_NESTING;
    if (!out->operations) out->operations = UINT64_C(1) << 24;
    if (!out->region_bytes) out->region_bytes = UINT64_C(256) << 30;
    if (!out->handles) out->handles = UINT64_C(1) << 24;
    if (!out->module_bytes) out->module_bytes = UINT64_C(4) << 30;
    if (!out->name_bytes) out->name_bytes = LONGEST_NAME;
    if (out->nesting > DEEPEST_NESTING || out->name_bytes > LONGEST_NAME)
        return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "the format allows at most %d for nesting and %d for name_bytes",
                        DEEPEST_NESTING, LONGEST_NAME);
    /* Operations are counted in 32 bits, and sizes are described as signed numbers. */
    out->operations = WRP_MIN(out->operations, INT32_MAX);
    out->region_bytes = WRP_MIN(out->region_bytes, INT64_MAX);
    return WRP_OK;
}

wrp_status wrp_name_check(wrp_bytes name, const wrp_limits *limits, const char *what, wrp_status status,
                          wrp_error *err) {
    if (name.size > limits->name_bytes)
        return WRP_FAIL(err, WRP_OVER_LIMIT, "%s has %zu bytes; the limit name_bytes is %" PRIu64, what, name.size,
                        limits->name_bytes);
    size_t valid = wrp_text_valid_size(name);
    return valid == name.size ? WRP_OK : WRP_FAIL(err, status, "%s is not UTF-8 text at its byte %zu", what, valid);
}
