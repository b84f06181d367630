/* Puts into words how a part differs from its partner. */
#ifndef ORACLE_DIFF_CHANGES_H
#define ORACLE_DIFF_CHANGES_H

#include "oracle/diff/contents.h"

#include <jansson.h>

/* The difference's "fields": a list of {"field", "a", "b"}, of which only the first few are kept. */
typedef struct change_list {
    pool *memory;
    const parted_file *files;
    json_t *shown;
    size_t count;
} change_list;

/* Such as: r3 "x". It is not escaped. */
const char *part_label(pool *memory, const parted_file *in, const part *of);

/* Each takes a part of the first file that has a partner. */
void list_changed_fields(change_list *changes, const part *of);
void list_changed_handles(change_list *changes, const part *region);
void list_changed_bytes(change_list *changes, const char *path, const byte_difference *found);
void list_changed_size(change_list *changes, const char *path, size_t a, size_t b);

#endif
