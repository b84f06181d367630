#include "oracle/limits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MEMBER(name) #name, offsetof(wrp_limits, name)

const limit_flag limit_flags[LIMIT_FLAG_COUNT] = {
    {"max-region-bytes", MEMBER(region_bytes), true, INT64_MAX, "all regions of a file (default 256G)"},
    {"max-module-bytes", MEMBER(module_bytes), true, INT64_MAX, "all modules of a file (default 4G)"},
    {"max-operations", MEMBER(operations), false, INT32_MAX, "with those in bodies (default 16777216)"},
    {"max-nesting", MEMBER(nesting), false, 1024, "the depth of bodies (default, and at most, 1024)"},
    {"max-name-bytes", MEMBER(name_bytes), true, UINT16_MAX, "one name or symbol (default, and at most, 65535)"},
    {"max-handles", MEMBER(handles), false, INT64_MAX, "stored in regions (default 16777216)"},
    {"max-loop-turns", MEMBER(loop_turns), false, UINT64_MAX, "of a loop, each time it is entered (default 16777216)"}};
_Static_assert(sizeof(wrp_limits) == sizeof(size_t) + LIMIT_FLAG_COUNT * sizeof(uint64_t), "each limit has a flag");

const char *limits_as_options(pool *memory, wrp_limits limits) {
    const char *text = "";
    for (const limit_flag *flag = limit_flags; flag < limit_flags + LIMIT_FLAG_COUNT; flag++)
        if (*limit_in(&limits, flag))
            text = pool_format(memory, "%s--%s %" PRIu64 " ", text, flag->option, *limit_in(&limits, flag));
    return text;
}

/* What follows the last "the limit ". A name from the file, which might hold those words too, comes earlier. */
static const char *limit_named_in(const char *message) {
    static const char words[] = "the limit ";
    const char *last = "";
    for (const char *at = message; (at = strstr(at, words));) last = at += strlen(words);
    return last;
}

const char *with_limit_advice(wrp_error *err) {
    if (err->status != WRP_OVER_LIMIT && err->status != WRP_RUNAWAY_LOOP) return err->message;
    const char *named = limit_named_in(err->message);
    for (const limit_flag *flag = limit_flags; flag < limit_flags + LIMIT_FLAG_COUNT; flag++) {
        if (strncmp(named, flag->member, strlen(flag->member)) != 0) continue;
        bool is_highest = strtoull(named + strcspn(named, "0123456789"), NULL, 10) >= flag->most;
        char advice[64];
        size_t size = 1 + (size_t)snprintf(advice, sizeof advice, "; --%s %s", flag->option,
                                           is_highest ? "can go no higher" : "raises it");
        memcpy(err->message + MIN(strlen(err->message), sizeof err->message - size), advice, size);
        break;
    }
    return err->message;
}
