/* Fixed programs whose saved bytes show the layout. They are never run. Each field has a value of its own, so that no
 * two can trade places unseen, even in the reader and the writer at once. */
#ifndef COMPAT_SPECIMEN_H
#define COMPAT_SPECIMEN_H

#include "engine/format/versions.h"

/* Saves a program with every list of the metadata and each operation that the format holds, as if it came from there.
 */
WRP_MUST_USE wrp_status save_specimen(const wrp_format *format, wrp_target target, const char *path, wrp_error *err);

enum {
    OPCODE_LIMIT = 1 << 16
};

#endif
