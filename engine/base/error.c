#include "engine/base/error.h"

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
    }
    return "unknown status";
}

/* Messages quote names from files, and end up on terminals. */
static void blank_controls(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at < 0x20 || *at == 0x7f) *at = '?';
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) at[0] = at[1] = '?';
    }
}

void wrp_error_set(wrp_error *err, wrp_status status, const char *format, ...) {
    if (!err) return;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    blank_controls(err->message);
    err->status = status;
}

void wrp_error_prefix(wrp_error *err, const char *format, ...) {
    if (!err) return;
    char where[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(where, sizeof where, format, args);
    va_end(args);
    blank_controls(where);
    size_t where_size = strlen(where), cause_size = strnlen(err->message, sizeof err->message);
    /* The cause matters most, so it is the outer context that is left out of a full message. */
    if (where_size + 2 + cause_size >= sizeof err->message) return;
    memmove(err->message + where_size + 2, err->message, cause_size + 1);
    memcpy(err->message, where, where_size);
    err->message[where_size] = ':';
    err->message[where_size + 1] = ' ';
}

wrp_status wrp_fail_errno(wrp_error *err, const char *action, const char *path) {
    wrp_status status = errno == ENOMEM ? WRP_NO_MEMORY : WRP_IO_FAILED;
    return WRP_FAIL(err, status, "cannot %s '%s': %m", action, path);
}
