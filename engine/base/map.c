#include "engine/base/map.h"

#include "engine/base/digest.h"

struct wrp_map_slot {
    uint32_t hash;
    uint32_t entry; /* counted from 1; 0 in a free slot */
};

/* A file must not be able to choose keys that collide, and it cannot know where this code was loaded. */
static uint32_t hash_of(uint64_t scope, wrp_bytes key) {
    return (uint32_t)wrp_digest_of(key, scope ^ (uintptr_t)hash_of).low;
}

uint32_t wrp_map_find(const wrp_map *map, uint64_t scope, wrp_bytes key) {
    if (!map->entries.count) return WRP_MAP_ABSENT;
    uint32_t hash = hash_of(scope, key);
    for (size_t at = hash;; at++) {
        struct wrp_map_slot slot = map->slots[at & (map->slot_count - 1)];
        if (!slot.entry) return WRP_MAP_ABSENT;
        const struct wrp_map_entry *entry = &map->entries.items[slot.entry - 1];
        if (slot.hash == hash && entry->scope == scope && entry->key.size == key.size &&
            (!key.size || memcmp(entry->key.data, key.data, key.size) == 0))
            return entry->index;
    }
}

static void occupy(struct wrp_map_slot *slots, size_t slot_count, struct wrp_map_slot slot) {
    size_t at = slot.hash;
    while (slots[at & (slot_count - 1)].entry) at++;
    slots[at & (slot_count - 1)] = slot;
}

static bool grow(wrp_map *map, const wrp_allocator *allocator) {
    size_t slot_count = map->slot_count ? 2 * map->slot_count : 16;
    struct wrp_map_slot *slots = wrp_block_create(allocator, slot_count * sizeof *slots, 1);
    if (!slots) return false;
    wrp_block_expect_writes(allocator, slots, slot_count * sizeof *slots);
    memset(slots, 0, slot_count * sizeof *slots);
    for (size_t i = 0; i < map->slot_count; i++)
        if (map->slots[i].entry) occupy(slots, slot_count, map->slots[i]);
    wrp_block_destroy(allocator, map->slots, map->slot_count * sizeof *slots);
    map->slots = slots;
    map->slot_count = slot_count;
    return true;
}

bool wrp_map_add(wrp_map *map, const wrp_allocator *allocator, uint64_t scope, wrp_bytes key, uint32_t index) {
    if (2 * map->entries.count >= map->slot_count && !grow(map, allocator)) return false;
    if (!WRP_LIST_PUSH(allocator, map->entries, (struct wrp_map_entry){scope, key, index})) return false;
    occupy(map->slots, map->slot_count, (struct wrp_map_slot){hash_of(scope, key), (uint32_t)map->entries.count});
    return true;
}

void wrp_map_deinit(wrp_map *map, const wrp_allocator *allocator) {
    WRP_LIST_DESTROY(allocator, map->entries);
    wrp_block_destroy(allocator, map->slots, map->slot_count * sizeof *map->slots);
    *map = (wrp_map){0};
}
