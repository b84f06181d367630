/* The per-user cache of what the toolchain has made. An entry appears whole or not at all, so processes share it with
 * no lock, and one that is damaged counts as missing. */
#ifndef WRP_BASE_CACHE_H
#define WRP_BASE_CACHE_H

#include "engine/base/files.h"

typedef struct wrp_cache_entry {
    wrp_digest key;
    const char *path;   /* NULL if there is no usable cache */
    wrp_bytes contents; /* NULL data if it is missing; otherwise followed by a zero byte */
} wrp_cache_entry;

/* `folder` may be NULL. It fails only when memory runs out. */
WRP_MUST_USE wrp_status wrp_cache_fetch(const char *folder, wrp_digest key, const char *extension, wrp_arena *arena,
                                        wrp_cache_entry *entry, wrp_error *err);
/* Whether the entry's path now holds these contents. */
bool wrp_cache_store(const wrp_cache_entry *entry, wrp_bytes contents);

#endif
