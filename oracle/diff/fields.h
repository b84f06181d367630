/* Packs the items that describe a part into bytes, which are cheap to keep and compare, and unpacks them to report. */
#ifndef ORACLE_DIFF_FIELDS_H
#define ORACLE_DIFF_FIELDS_H

#include "oracle/diff/parts.h"

/* The kind of an item that stands for the part's next link. */
#define ITEM_LINK ((wrp_item_kind)0)

/* Keys are packed as numbers. Two files that are compared share one of these, so that equal fields pack alike. */
struct key_table {
    LIST(const char *) keys;
    size_t recent[1024]; /* by a key's hash: where to look first */
};

typedef struct field_packer {
    pool *memory;
    key_table *keys;
    uint8_t *bytes;
    size_t size, room;
    /* A long stream repeats few operations, and these let it keep each once. */
    const packed_fields *recent[4096];
} field_packer;

void pack_item(field_packer *packer, const wrp_item *item);
/* Takes out all that was packed from `start` on. */
const packed_fields *take_packed(field_packer *packer, size_t start);
bool same_fields(const packed_fields *a, const packed_fields *b);

typedef struct field {
    const char *path; /* as in the JSON of `wrp inspect`, such as arguments[1].value */
    wrp_item item;
    const part *link;
} field;

typedef LIST(field) field_list;

field_list unpack_fields(pool *memory, const key_table *keys, const part *of);

uint64_t hash_bytes(const void *data, size_t size, uint64_t seed);

#endif
