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

void pack_item(field_packer *packer, const wrp_item *item) {
    const char *key = item->key ? item->key : "";
    put(packer, &(uint8_t){(uint8_t)item->kind}, 1);
    put(packer, key, strlen(key) + 1);
    if (has_number(item->kind)) put(packer, &item->number, sizeof item->number);
    if (!has_bytes(item->kind)) return;
    put(packer, &item->bytes.size, sizeof item->bytes.size);
    put(packer, item->bytes.data, item->bytes.size);
}

static wrp_item unpack_item(const uint8_t **at) {
    wrp_item item = {.kind = (wrp_item_kind)(*at)[0], .key = (const char *)*at + 1};
    *at += strlen(item.key) + 2;
    if (has_number(item.kind)) memcpy(&item.number, *at, sizeof item.number);
    if (has_bytes(item.kind)) memcpy(&item.bytes.size, *at, sizeof item.bytes.size);
    if (has_number(item.kind) || has_bytes(item.kind)) *at += sizeof(uint64_t);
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
    const uint8_t *at, *end;
    part *const *next_link;
    field_list fields;
} unpacker;

static void unpack_members(unpacker *in, const char *parent) {
    for (size_t index = 0; in->at < in->end; index++) {
        wrp_item item = unpack_item(&in->at);
        if (item.kind == WRP_ITEM_END) return;
        const char *path = *item.key ? pool_format(in->memory, "%s%s%s", parent, *parent ? "." : "", item.key)
                                     : pool_format(in->memory, "%s[%zu]", parent, index);
        if (item.kind == WRP_ITEM_RECORD || item.kind == WRP_ITEM_LIST)
            unpack_members(in, path);
        else
            *APPEND(in->memory, in->fields) = (field){path, item, item.kind == ITEM_LINK ? *in->next_link++ : NULL};
    }
}

field_list unpack_fields(pool *memory, const part *of) {
    unpacker in = {memory, of->fields->bytes, of->fields->bytes + of->fields->size, of->links.items, {0}};
    unpack_members(&in, "");
    return in.fields;
}
