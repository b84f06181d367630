/* A module that was linked ahead of time: a shared library beside its object, with a trailer that ties it to that. */
#ifndef WRP_FORMAT_LINKED_H
#define WRP_FORMAT_LINKED_H

#include "engine/base/digest.h"
#include "engine/base/files.h"

typedef struct wrp_linked_name {
    char text[48];
} wrp_linked_name;

/* From the digest of the object. It never ends in ".o", so Warp ignores the file. */
wrp_linked_name wrp_linked_name_for(wrp_digest object);

/* Finds the library in the file's contents, if they are whole and were linked from that object. */
WRP_MUST_USE wrp_status wrp_linked_read(wrp_bytes contents, wrp_digest object, wrp_bytes *library, wrp_error *err);
WRP_MUST_USE wrp_status wrp_linked_write(const char *folder, wrp_digest object, wrp_bytes library, uint64_t save_flags,
                                         wrp_error *err);

#endif
