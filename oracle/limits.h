/* The members of wrp_limits, as the command line names them. */
#ifndef ORACLE_LIMITS_H
#define ORACLE_LIMITS_H

#include "oracle/support/pool.h"
#include "wrp.h"

typedef struct limit_flag {
    const char *option; /* without its dashes */
    const char *member; /* as the library's messages name it */
    size_t offset;
    bool is_size;
    uint64_t most;
    const char *help;
} limit_flag;

enum {
    LIMIT_FLAG_COUNT = 7
};
extern const limit_flag limit_flags[LIMIT_FLAG_COUNT];

static inline uint64_t *limit_in(wrp_limits *limits, const limit_flag *flag) {
    return (uint64_t *)((char *)limits + flag->offset);
}

/* The options that set them, each followed by a space. */
const char *limits_as_options(pool *memory, wrp_limits limits);
/* If the error is about a limit, its message gains the option that raises it. Returns the message. */
const char *with_limit_advice(wrp_error *err);

#endif
