/* A .wrp file as a tree of parts, with no sizes, counts or checksums: encoding works those out. Each part
 * has the fields of every version, and encoding writes those that the header's version has. */
#ifndef FUZZ_MUTATOR_TREE_H
#define FUZZ_MUTATOR_TREE_H

#include "fuzz/loader/wire.h"

/* Those before REGION are in the order of the metadata's lists, and all up to PRIVATE_SECTION number the file's. */
typedef enum part_kind {
    MODULE,
    KERNEL,
    BINDING,
    MESH,
    SLOT,
    HOST_REGION,
    SOURCE_MODULE,
    VIEW_BINDING,
    NAMED_VALUE,
    OBJECT,
    POINTER_SLOT,
    REGION,
    RECORD,
    PRIVATE_SECTION,
    ARGUMENT,
    RELOCATION,
    WHOLE_FILE
} part_kind;

/* Which of a part's blobs is which. A file's first are the stray bytes at the ends of its three main sections. */
enum {
    FILE_PRODUCER = 3,
    KERNEL_KEY = 0,
    KERNEL_MODULE = 1,
    KERNEL_FORWARD = 2,
    KERNEL_BACKWARD = 3,
    BINDING_NAME = 0, /* of a view or a value too */
    VALUE_BYTES = 1,
    CONTENTS = 0, /* of a region, an argument or a private section; a record's tail; an object's state */
    LAUNCH_KEY = 1,
    LAUNCH_MODULE = 2,
    MOST_BLOBS = MODULE_TEXTS
};

/* Places in the fixed bytes. A binding's are its region and then its entry in the types section. */
enum {
    MODULE_OPTIONS_AT = 4,
    BINDING_TYPE_AT = 4,
    BINDING_TYPE_SIZE = 40,
    MESH_TRIANGLES_AT = 4,
    MESH_WINDING_AT = 8,
    MESH_LEAF_SIZE_AT = 10,
    MESH_ARRAYS_AT = 12,
    MESH_HANDLE_AT = 24,
    SLOT_STEP_AT = 12,
    SLOT_COUNT_AT = UNCOUNTED_SLOT_SIZE,
    VIEW_OFFSET_AT = 4,
    VIEW_TYPE_AT = 12,
    VIEW_SHAPE_AT = 20,
    VIEW_STRIDES_AT = 52,
    OBJECT_WINDING_AT = 1,
    OBJECT_ITEMS_AT = 4,
    OBJECT_VERTICES_AT = 8,
    OBJECT_LEAF_SIZE_AT = 12,
    OBJECT_CELLS_AT = 16,
    OBJECT_ARRAYS_AT = 28,
    OBJECT_ARRAY_SIZE = 12,
    POINTER_KIND_AT = 4,
    POINTER_FIRST_AT = 8,
    POINTER_STEP_AT = 16,
    POINTER_COUNT_AT = 24,
    REGION_SIZE_AT = 8,
    REGION_HAS_CONTENTS_AT = 16,
    RECORD_HEADER_SIZE = 8,
    BODY_SIZES_AT = 24,
    LAUNCH_EXTENTS_AT = 8,
    LAUNCH_RANK_AT = 24,
    LAUNCH_THREADS_AT = 28,
    LAUNCH_LOOPING_AT = 56,
    LAUNCH_FORWARD_AT = 60,
    LAUNCH_COUNTS_AT = 64,
    ARGUMENT_ALIGNMENT_AT = 12,
    ARGUMENT_ENTRY_SIZE = 16, /* and then the size of an element, for format 3 */
    RELOCATION_REGION_AT = 4,
    RELOCATION_OPERAND_AT = 8,
    RELOCATION_KIND_AT = 16,
    RELOCATION_READ_ONLY_AT = 17,
    RELOCATION_ELEMENT_SIZE_AT = 20
};

enum {
    MOST_LISTS = PRIVATE_SECTION + 1,
    RELOCATION_OF_A_VALUE = 4 /* the kind that follows those of wrp_patch_kind */
};

typedef struct blob {
    uint8_t *data;
    size_t size;
} blob;

typedef struct parts {
    struct part **items;
    size_t count;
} parts;

typedef struct part {
    part_kind kind;
    blob fixed; /* as in a file */
    blob blobs[MOST_BLOBS];
    parts lists[MOST_LISTS]; /* a launch's arguments, an argument's relocations, a record's bodies */
} part;

/* Zeroed. It lasts, as every tree does, until forget_trees. */
void *tree_memory(size_t size);
void forget_trees(void);

blob blob_of(const void *data, size_t size);
blob blob_of_text(const char *text);
blob blob_copy(blob original);
/* New bytes are zero. */
void blob_resize(blob *bytes, size_t size);

/* `opcode` is for a record. */
size_t fixed_size_of(part_kind kind, uint32_t opcode);
part *part_create(part_kind kind, uint32_t opcode);
part *part_copy(const part *original);
/* 0 unless it is a record. */
uint32_t opcode_of(const part *item);
size_t blob_count(const part *item);
size_t list_count(const part *item);
part_kind kind_in_list(const part *item, size_t list);

static inline uint64_t part_number(const part *item, size_t at, size_t size) {
    return number_at(item->fixed.data, at, size);
}

static inline void part_set(part *item, size_t at, size_t size, uint64_t value) {
    set_number(item->fixed.data, at, size, value);
}

static inline bool is_extended(const part *file) {
    return memcmp(file->fixed.data, "WRPX", 4) == 0;
}

static inline uint64_t layout_of_tree(const part *file) {
    return layout_of((cursor){file->fixed.data, file->fixed.size, false});
}

static inline bool tree_has_additions(const part *file) {
    return has_additions((cursor){file->fixed.data, file->fixed.size, false});
}

/* How many of an entry's fixed bytes the metadata has. Not for a module, whose bytes lie apart. */
size_t size_in_metadata(const part *entry, uint64_t layout);

/* A launch of an older layout lacks the four bytes at LAUNCH_LOOPING_AT, and with no pool the last eight too. */
static inline size_t launch_size_from_forward(uint64_t layout) {
    return layout < FIRST_WITH_POOL ? 12 : 20;
}

part *parts_insert(parts *list, size_t index, part *item);
part *parts_append(parts *list, part *item);
part *parts_remove(parts *list, size_t index);
/* The part and all below it, each before its own parts. */
parts parts_within(part *root);

/* NULL if there is none. */
part *find_region(const part *file, uint64_t id);
uint64_t region_size(const part *region);
uint32_t unused_region_id(const part *file);
/* The stored pointer that leads to the region's first byte. */
uint64_t pointer_to(const part *file, const part *region);

/* Takes any bytes, and keeps what it can make sense of. */
part *decode_file(cursor bytes);

/* A size, count, offset or type that encoding wrote. */
typedef struct derived_number {
    size_t at, size;
} derived_number;

typedef struct encoding {
    blob bytes;
    derived_number *derived;
    size_t derived_count;
} encoding;

/* Its checksums are left to seal_file. */
encoding encode_file(const part *file);
/* Sets the checksums and the modules' SHA-256 digests of any bytes that have them, for the stand-in modules. */
void seal_file(blob bytes);

#endif
