#include "oracle/diff/fields.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

static bool has_bytes(wrp_item_kind kind) {
    return kind == WRP_ITEM_TEXT || kind == WRP_ITEM_BYTES;
}

static bool has_number(wrp_item_kind kind) {
    return kind == WRP_ITEM_NUMBER || kind == WRP_ITEM_FLAG;
}

static void put(field_packer *packer, const void *data, size_t size) {
    if (!size) return;
    if (packer->size + size > packer->room) {
        packer->room = 2 * (packer->size + size);
        uint8_t *larger = pool_take(packer->memory, packer->room, 1);
        packer->bytes = packer->size ? memcpy(larger, packer->bytes, packer->size) : larger;
    }
    memcpy(packer->bytes + packer->size, data, size);
    packer->size += size;
}

/* Seven bits to a byte, since most numbers are small and a file may have a hundred million. */
static void put_number(field_packer *packer, uint64_t number) {
    for (; number >= 0x80; number >>= 7) put(packer, &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    put(packer, &(uint8_t){(uint8_t)number}, 1);
}

static uint64_t take_number(const uint8_t **at) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
}

static size_t number_of_key(pool *memory, key_table *table, const char *key) {
    size_t *number = &table->recent[hash_bytes(key, strlen(key), 0) % COUNT_OF(table->recent)];
    if (*number < table->keys.count && strcmp(table->keys.items[*number], key) == 0) return *number;
    for (*number = 0; *number < table->keys.count; ++*number)
        if (strcmp(table->keys.items[*number], key) == 0) return *number;
    *APPEND(memory, table->keys) = pool_format(memory, "%s", key);
    return *number;
}

void pack_item(field_packer *packer, const wrp_item *item) {
    put_number(packer, item->kind);
    put_number(packer, number_of_key(packer->memory, packer->keys, item->key ? item->key : ""));
    if (has_number(item->kind)) put_number(packer, (uint64_t)item->number);
    if (!has_bytes(item->kind)) return;
    put_number(packer, item->bytes.size);
    put(packer, item->bytes.data, item->bytes.size);
}

static wrp_item unpack_item(const key_table *table, const uint8_t **at) {
    wrp_item item = {.kind = (wrp_item_kind)take_number(at)};
    item.key = table->keys.items[take_number(at)];
    if (has_number(item.kind)) item.number = (int64_t)take_number(at);
    if (has_bytes(item.kind)) item.bytes.size = take_number(at);
    item.bytes.data = *at;
    *at += item.bytes.size;
    return item;
}

const packed_fields *take_packed(field_packer *packer, size_t start) {
    const uint8_t *bytes = packer->bytes + start;
    size_t size = packer->size - start;
    packer->size = start;
    uint64_t hash = hash_bytes(bytes, size, 0);
    const packed_fields **recent = &packer->recent[hash % COUNT_OF(packer->recent)];
    if (*recent && (*recent)->size == size && memcmp((*recent)->bytes, bytes, size) == 0) return *recent;
    packed_fields *packed = pool_take(packer->memory, 1, sizeof *packed + size);
    *packed = (packed_fields){hash, size};
    memcpy(packed->bytes, bytes, size);
    return *recent = packed;
}

bool same_fields(const packed_fields *a, const packed_fields *b) {
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

typedef struct unpacker {
    pool *memory;
    const key_table *keys;
    const uint8_t *at, *end;
    part *const *next_link;
    field_list fields;
} unpacker;

static void unpack_members(unpacker *in, const char *parent) {
    for (size_t index = 0; in->at < in->end; index++) {
        wrp_item item = unpack_item(in->keys, &in->at);
        if (item.kind == WRP_ITEM_END) return;
        const char *path = *item.key ? pool_format(in->memory, "%s%s%s", parent, *parent ? "." : "", item.key)
                                     : pool_format(in->memory, "%s[%zu]", parent, index);
        if (item.kind == WRP_ITEM_RECORD || item.kind == WRP_ITEM_LIST)
            unpack_members(in, path);
        else
            *APPEND(in->memory, in->fields) = (field){path, item, item.kind == ITEM_LINK ? *in->next_link++ : NULL};
    }
}

field_list unpack_fields(pool *memory, const key_table *keys, const part *of) {
    unpacker in = {memory, keys, of->fields->bytes, of->fields->bytes + of->fields->size, of->links.items, {0}};
    unpack_members(&in, "");
    return in.fields;
}
