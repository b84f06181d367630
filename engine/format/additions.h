/* The lists that WRPX adds to the metadata from version 2 on. Each is a count, and then its entries. */
#ifndef WRP_FORMAT_ADDITIONS_H
#define WRP_FORMAT_ADDITIONS_H

#include "engine/base/reader.h"
#include "engine/base/writer.h"
#include "engine/format/file.h"

typedef struct wrp_addition {
    const char *name, *plural;
    const char *why_beyond_warp; /* a clause, for a program that has any; NULL if Warp has some of them too */
    uint64_t least_size;         /* of an entry */
    wrp_status (*read_entry)(wrp_file *file, wrp_reader *in, wrp_error *err);
    /* Returns how many entries the program has, and writes them unless `out` is NULL. */
    uint32_t (*write_entries)(wrp_writer *out, const wrp_program *program);
} wrp_addition;

/* X(name), in the file's order. Each is a wrp_addition_NAME. */
#define WRP_ADDITIONS(X) X(host_regions) X(source_modules) X(view_bindings) X(named_values) X(objects) X(pointer_slots)

#define WRP_DECLARE_ADDITION(name) extern const wrp_addition wrp_addition_##name;
WRP_ADDITIONS(WRP_DECLARE_ADDITION)
#undef WRP_DECLARE_ADDITION

/* Warp's own lists must have been read. */
WRP_MUST_USE wrp_status wrp_additions_read(wrp_file *file, wrp_reader *section, wrp_error *err);
void wrp_additions_write(wrp_writer *out, const wrp_program *program);
/* The why_beyond_warp of the first list that is not empty, or NULL. */
const char *wrp_first_addition(const wrp_program *program);

#endif
