/* What is promised of text for a person. */
#ifndef FUZZ_SUPPORT_MESSAGES_H
#define FUZZ_SUPPORT_MESSAGES_H

#include "fuzz/support/target.h"
#include "wrp.h"

#include <string.h>

static inline void require_one_line(const char *text) {
    FUZZ_REQUIRE(*text, "a message is empty");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        FUZZ_REQUIRE(*at >= ' ' && *at != 0x7f, "a message has the control character %u", *at);
}

static inline void require_explained(wrp_status status, const wrp_error *err) {
    FUZZ_REQUIRE(status <= WRP_RACE, "%d is no status", status);
    if (status == WRP_OK) return;
    FUZZ_REQUIRE(err->status == status, "a call returned '%s', and its error says %d", wrp_status_name(status),
                 err->status);
    FUZZ_REQUIRE(memchr(err->message, 0, sizeof err->message), "a message has no end");
    require_one_line(err->message);
}

#endif
