/* Reading what callers pass in structs that carry their size. */
#ifndef WRP_BASE_OPTIONS_H
#define WRP_BASE_OPTIONS_H

#include "engine/base/error.h"

/* Copies a struct of any release into ours. Members that it lacks become 0, and so do all for NULL. Members that we
 * lack must be 0, since ignoring one would drop a request silently. */
WRP_MUST_USE wrp_status wrp_sized_read(void *ours, size_t our_size, const void *theirs, const char *type,
                                       wrp_error *err);
#define WRP_SIZED_READ(type, ours, theirs, err) wrp_sized_read(ours, sizeof(type), theirs, #type, err)

/* The other way: fills as many members as their struct_size has room for. */
WRP_MUST_USE wrp_status wrp_sized_write(void *theirs, const void *ours, size_t our_size, const char *type,
                                        wrp_error *err);
#define WRP_SIZED_WRITE(type, theirs, ours, err) wrp_sized_write(theirs, ours, sizeof(type), #type, err)

WRP_MUST_USE wrp_status wrp_flags_check(uint64_t flags, uint64_t known, const char *what, wrp_error *err);

/* With every default filled in. */
WRP_MUST_USE wrp_status wrp_limits_choose(const wrp_limits *given, wrp_limits *out, wrp_error *err);

/* A name is UTF-8 with no zero byte, within the limit. Other text fails with `status`. */
WRP_MUST_USE wrp_status wrp_name_check(wrp_bytes name, const wrp_limits *limits, const char *what, wrp_status status,
                                       wrp_error *err);

#endif
