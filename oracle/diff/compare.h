/* Compares two files by meaning. design/commands.md says what counts, and gives the JSON. */
#ifndef ORACLE_DIFF_COMPARE_H
#define ORACLE_DIFF_COMPARE_H

#include "wrp.h"

#include <jansson.h>

typedef struct comparison {
    size_t difference_count;     /* 0 exactly when the files mean the same */
    json_t *differences, *notes; /* lists, which the caller provides */
} comparison;

/* It lists at most `limit` differences of each kind of part, and counts all. It fails only if a file cannot be read. */
WRP_MUST_USE wrp_status compare_files(wrp_file *const files[2], size_t limit, comparison *out, wrp_error *err);

#endif
