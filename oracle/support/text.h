/* Names come from files, so they are escaped on their way out. */
#ifndef ORACLE_SUPPORT_TEXT_H
#define ORACLE_SUPPORT_TEXT_H

#include "oracle/support/pool.h"
#include "wrp.h"

#include <jansson.h>

/* With control characters as \xNN. */
char *printable(pool *memory, const char *text);
/* Never NULL: a path that is not UTF-8 gets '?' for its high bytes. */
json_t *json_text(const char *text);
/* One scalar, exactly: "1.5 (0x3fc00000)". */
char *scalar_text(pool *memory, wrp_type type, const void *scalar);

typedef struct scalar_difference {
    wrp_type type;
    size_t first_byte; /* of the first scalar that differs */
    size_t differing, scalar_count;
} scalar_difference;

/* Bytes whose entry in `unspecified` is not 0 do not count; it may be NULL. */
scalar_difference find_difference(wrp_type type, const uint8_t *want, const uint8_t *got, const uint8_t *unspecified,
                                  size_t size);
/* NULL if the two are equal, and otherwise the first difference and how many there are. */
char *describe_difference(pool *memory, wrp_type type, const uint8_t *want, const uint8_t *got,
                          const uint8_t *unspecified, size_t size);

#endif
