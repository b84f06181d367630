/* Filling in a wrp_error. None of this allocates, and `err` may always be NULL. */
#ifndef WRP_BASE_ERROR_H
#define WRP_BASE_ERROR_H

#include "wrp.h"

#include <inttypes.h>

#define WRP_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Only for functions that own nothing at that point. */
#define WRP_TRY(call)                        \
    do {                                     \
        wrp_status tried_ = (call);          \
        if (tried_ != WRP_OK) return tried_; \
    } while (0)

WRP_PRINTF(3) void wrp_error_set(wrp_error *err, wrp_status status, const char *format, ...);
WRP_PRINTF(2) void wrp_error_prefix(wrp_error *err, const char *format, ...);

/* A macro, so that analysers see which status comes back. */
#define WRP_FAIL(err, status, ...) (wrp_error_set(err, status, __VA_ARGS__), (wrp_status)(status))
#define WRP_FAIL_NO_MEMORY(err, what) WRP_FAIL(err, WRP_NO_MEMORY, "out of memory for %s", what)

/* Like WRP_TRY, and puts "where: " in front of the message. */
#define WRP_TRY_AT(call, err, ...)              \
    do {                                        \
        wrp_status tried_ = (call);             \
        if (tried_ != WRP_OK) {                 \
            wrp_error_prefix(err, __VA_ARGS__); \
            return tried_;                      \
        }                                       \
    } while (0)

#define WRP_REQUIRE(pointer, err) \
    if (!(pointer)) return WRP_FAIL(err, WRP_INVALID_ARGUMENT, "%s: %s is NULL", __func__, #pointer)

/* "cannot <action> '<path>': <what errno says>", as WRP_IO_FAILED or, for ENOMEM, WRP_NO_MEMORY. */
wrp_status wrp_fail_errno(wrp_error *err, const char *action, const char *path);

#endif
