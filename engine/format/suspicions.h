/* Signs, in a valid file, that the capture does not do what its program did. Each is a warning, and changes nothing. */
#ifndef WRP_FORMAT_SUSPICIONS_H
#define WRP_FORMAT_SUSPICIONS_H

#include "engine/format/file.h"

/* What the operations do to one region, as far as the file says. */
typedef struct wrp_region_use {
    bool is_used, is_bound, was_warned_of;
    uint64_t written_from, written_to; /* all that may have been written so far lies between these */
    uint64_t dead_from, dead_to;       /* contents that the first operation to touch the region overwrites */
} wrp_region_use;

/* Bindings that nothing uses, reads of memory that nothing has written, and slots with no object. It fills `uses`,
 * which has a zeroed entry for each region. */
WRP_MUST_USE wrp_status wrp_suspect_uses(wrp_file *file, wrp_region_use *uses, wrp_error *err);

/* Addresses of the recording process that have no relocation, and regions that overlapped there. It reads every region.
 */
WRP_MUST_USE wrp_status wrp_suspect_addresses(wrp_file *file, const wrp_region_use *uses, wrp_arena *scratch,
                                              wrp_error *err);

#endif
