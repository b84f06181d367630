/* Names come from files, so they are escaped on their way out. */
#ifndef ORACLE_SUPPORT_ESCAPE_H
#define ORACLE_SUPPORT_ESCAPE_H

#include "oracle/support/pool.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Controls, the bidirectional ones included, become \xNN or \uNNNN, and a byte that is not UTF-8 becomes \xNN. Doing it
 * twice changes nothing. */
char *printable(pool *memory, const char *text);
/* Never NULL: a byte that is not UTF-8 becomes \xNN. */
json_t *json_text(const char *text);
/* In printable ASCII, with each line after the first moved right by `indent`. */
void write_json(FILE *file, const json_t *value, int indent);

/* As one word of a command that is shown to a person. Nothing here runs one. */
const char *shell_word(pool *memory, const char *text);
/* The same, and never taken for an option. */
const char *shell_path(pool *memory, const char *path);

#endif
