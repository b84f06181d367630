#include "engine/base/map.h"

#include "engine/base/digest.h"

struct wrp_map_entry {
    uint64_t scope;
    wrp_bytes key;
    uint32_t index;
    bool used;
};

/* The entry of this key, or the free one where it belongs. */
static struct wrp_map_entry *probe(const wrp_map *map, uint64_t scope, wrp_bytes key) {
    /* A file must not be able to choose keys that collide, and it cannot know where this code was loaded. */
    for (size_t at = wrp_digest_of(key, scope ^ (uintptr_t)probe).low;; at++) {
        struct wrp_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->used) return entry;
        if (entry->scope == scope && entry->key.size == key.size &&
            (!key.size || memcmp(entry->key.data, key.data, key.size) == 0))
            return entry;
    }
}

uint32_t wrp_map_find(const wrp_map *map, uint64_t scope, wrp_bytes key) {
    const struct wrp_map_entry *entry = map->count ? probe(map, scope, key) : NULL;
    return entry && entry->used ? entry->index : WRP_MAP_ABSENT;
}

static bool grow(wrp_map *map, const wrp_allocator *allocator) {
    wrp_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.entries = wrp_block_create_zero(allocator, grown.capacity * sizeof *grown.entries);
    if (!grown.entries) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].used) *probe(&grown, map->entries[i].scope, map->entries[i].key) = map->entries[i];
    wrp_map_deinit(map, allocator);
    *map = grown;
    return true;
}

bool wrp_map_add(wrp_map *map, const wrp_allocator *allocator, uint64_t scope, wrp_bytes key, uint32_t index) {
    if (2 * map->count >= map->capacity && !grow(map, allocator)) return false;
    *probe(map, scope, key) = (struct wrp_map_entry){scope, key, index, true};
    map->count++;
    return true;
}

void wrp_map_deinit(wrp_map *map, const wrp_allocator *allocator) {
    wrp_block_destroy(allocator, map->entries, map->capacity * sizeof *map->entries);
    *map = (wrp_map){0};
}
