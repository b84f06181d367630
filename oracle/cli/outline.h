/* A file's description for `wrp inspect`. It is walked an entry at a time, since it may have millions. */
#ifndef ORACLE_CLI_OUTLINE_H
#define ORACLE_CLI_OUTLINE_H

#include "oracle/support/pool.h"
#include "wrp.h"

#include <jansson.h>
#include <string.h>

/* A list at the top of the description, or a body. */
typedef struct outline_list {
    const char *key;
    size_t depth;                   /* 0 at the top */
    size_t position;                /* how many entries came before */
    long long owner, first, latest; /* the "index" of the operation with this body, and of earlier entries */
} outline_list;

typedef struct outline_reader {
    void (*begin_list)(void *user, const outline_list *list); /* may be NULL */
    /* An operation comes without its bodies, which follow it as lists. Bytes are hexadecimal text. */
    void (*entry)(void *user, const outline_list *list, json_t *entry);
    void (*end_list)(void *user, const outline_list *list); /* may be NULL */
    void *user;
} outline_reader;

void outline_walk(const wrp_file *file, outline_reader reader);
/* The top of the description, with each list's length in its place. */
json_t *outline_summary(const wrp_file *file);
/* Of an item that opens and closes nothing. */
json_t *outline_value(const wrp_item *item);

void print_outline_text(const wrp_file *file);
void print_outline_dot(const wrp_file *file);
void print_outline_json(const wrp_file *file);
/* One line, without the bodies. It is not yet escaped. */
const char *operation_text(pool *memory, json_t *operation);

static inline long long number_at(const json_t *record, const char *key) {
    return json_integer_value(json_object_get(record, key));
}

static inline const char *text_at(const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

static inline bool is_list(const outline_list *list, const char *key) {
    return strcmp(list->key, key) == 0;
}

#endif
