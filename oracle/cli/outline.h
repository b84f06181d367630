/* A file's description as a JSON tree, and that tree as text and as a Graphviz graph. */
#ifndef ORACLE_CLI_OUTLINE_H
#define ORACLE_CLI_OUTLINE_H

#include "oracle/support/pool.h"
#include "wrp.h"

#include <jansson.h>

/* What wrp_file_describe gives, with bytes as hexadecimal text and the warnings added. */
json_t *outline_of(const wrp_file *file);
void print_outline_text(pool *memory, json_t *outline);
void print_outline_dot(pool *memory, json_t *outline);
/* One line, without the bodies. It is not yet escaped. */
const char *operation_text(pool *memory, json_t *operation);

static inline long long number_at(const json_t *record, const char *key) {
    return json_integer_value(json_object_get(record, key));
}

static inline const char *text_at(const json_t *record, const char *key) {
    const char *text = json_string_value(json_object_get(record, key));
    return text ? text : "";
}

#endif
