#include "engine/base/error.h"

#include "engine/base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *wrp_version(void) {
    return WRP_VERSION;
}

const char *wrp_status_name(wrp_status status) {
    switch (status) {
    case WRP_OK: return "ok";
    case WRP_INVALID_ARGUMENT: return "invalid argument";
    case WRP_BAD_STATE: return "bad state";
    case WRP_NO_MEMORY: return "no memory";
    case WRP_NOT_FOUND: return "not found";
    case WRP_IO_FAILED: return "input or output failed";
    case WRP_MALFORMED: return "malformed";
    case WRP_UNSUPPORTED: return "unsupported";
    case WRP_MISMATCH: return "mismatch";
    case WRP_OVER_LIMIT: return "over a limit";
    case WRP_UNAVAILABLE: return "unavailable";
    case WRP_RUNAWAY_LOOP: return "runaway loop";
    case WRP_RUN_FAILED: return "run failed";
    case WRP_ABORTED: return "aborted";
    case WRP_RACE: return "race";
    }
    return "unknown status";
}

/* Messages quote names from files, and end up on terminals. */
static void format_escaped(wrp_error *out, const char *format, va_list args) {
    char plain[sizeof out->message];
    vsnprintf(plain, sizeof plain, format, args);
    wrp_text_escape(out->message, sizeof out->message, plain);
}

void wrp_error_set(wrp_error *err, wrp_status status, const char *format, ...) {
    if (!err) return;
    va_list args;
    va_start(args, format);
    format_escaped(err, format, args);
    va_end(args);
    err->status = status;
}

void wrp_error_prefix(wrp_error *err, const char *format, ...) {
    if (!err) return;
    wrp_error where;
    va_list args;
    va_start(args, format);
    format_escaped(&where, format, args);
    va_end(args);
    char whole[2 * sizeof err->message + 2];
    snprintf(whole, sizeof whole, "%s: %.*s", where.message, (int)sizeof err->message - 1, err->message);
    size_t size = strlen(whole), kept = sizeof err->message / 2 - 2;
    if (size < sizeof err->message) {
        memcpy(err->message, whole, size + 1);
        return;
    }
    /* The place is at the front and the cause at the end, so it is the middle that a full message leaves out. */
    const char *tail = whole + size - kept;
    while ((*tail & 0xc0) == 0x80) tail++;
    stpcpy(stpcpy(mempcpy(err->message, whole, wrp_text_valid_size((wrp_bytes){whole, kept})), "..."), tail);
}

wrp_status wrp_fail_errno(wrp_error *err, const char *action, const char *path) {
    wrp_status status = errno == ENOMEM ? WRP_NO_MEMORY : WRP_IO_FAILED;
    return WRP_FAIL(err, status, "cannot %s '%s': %m", action, path);
}
