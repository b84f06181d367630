/* A hash table from a key of bytes within a numbered scope to an index. Keys are borrowed, not copied. */
#ifndef WRP_BASE_MAP_H
#define WRP_BASE_MAP_H

#include "engine/base/memory.h"

#include <string.h>

#define WRP_MAP_ABSENT UINT32_MAX

struct wrp_map_entry {
    uint64_t scope;
    wrp_bytes key;
    uint32_t index;
};

typedef struct wrp_map {
    WRP_LIST(struct wrp_map_entry) entries;
    struct wrp_map_slot *slots; /* twice as many or more, and small, since each search lands anywhere among them */
    size_t slot_count;
} wrp_map;

static inline wrp_bytes wrp_text_bytes(const char *text) {
    return (wrp_bytes){text, strlen(text)};
}

/* With an empty key, the scope alone is the key: a number or an address. */
uint32_t wrp_map_find(const wrp_map *map, uint64_t scope, wrp_bytes key);
/* The key must be new. False when memory runs out. */
WRP_MUST_USE bool wrp_map_add(wrp_map *map, const wrp_allocator *allocator, uint64_t scope, wrp_bytes key,
                              uint32_t index);
void wrp_map_deinit(wrp_map *map, const wrp_allocator *allocator);

#endif
