/* Objects and handle slots in a file. A file names an object by a number: Warp uses its address when it was recorded,
 * and we use its position in the list, from 1. */
#ifndef WRP_FORMAT_OBJECTS_H
#define WRP_FORMAT_OBJECTS_H

#include "engine/format/container.h"
#include "engine/ops/handles.h"
#include "engine/ops/objects.h"

static inline uint64_t wrp_saved_handle(uint32_t object) {
    return object + UINT64_C(1);
}

/* One entry of the metadata's lists. */
WRP_MUST_USE wrp_status wrp_mesh_entry_read(wrp_file *file, wrp_reader *in, wrp_error *err);
WRP_MUST_USE wrp_status wrp_slot_entry_read(wrp_file *file, wrp_reader *in, wrp_error *err);
/* These two check what an entry of any format must keep to. A slot starts inside its region. */
WRP_MUST_USE wrp_status wrp_file_add_object(wrp_file *file, wrp_object_entry object, wrp_error *err);
WRP_MUST_USE wrp_status wrp_slot_add(wrp_program *program, wrp_handle_slot slot, wrp_error *err);

static inline size_t wrp_mesh_entry_count(const wrp_program *program, const wrp_format *format) {
    return format->has_additions ? 0 : program->objects.count;
}

/* Both lists. */
void wrp_object_entries_write(wrp_writer *out, const wrp_program *program, const wrp_format *format);
uint64_t wrp_slot_entry_count(const wrp_program *program, const wrp_format *format);

/* Finds the object that a number in the file stands for. */
WRP_MUST_USE wrp_status wrp_file_object(const wrp_file *file, uint64_t handle, uint32_t *object, wrp_error *err);
/* Or WRP_MAP_ABSENT. */
uint32_t wrp_file_find_object(const wrp_file *file, uint64_t handle);

/* What a stored handle or pointer leads to now, as ops/accesses.h numbers resources. */
WRP_MUST_USE wrp_status wrp_file_stored_target(const wrp_file *file, wrp_ref place, uint32_t *resource, wrp_error *err);

/* What the regions' contents say of objects: every mesh index is a vertex, every stored handle an object, and every
 * stored pointer and array inside a region. */
WRP_MUST_USE wrp_status wrp_objects_check_contents(wrp_file *file, wrp_error *err);
/* Refuses, by name, what would not load. `contents` are as the file will have them. */
WRP_MUST_USE wrp_status wrp_objects_check_saveable(const wrp_program *program, wrp_contents contents, wrp_error *err);

#endif
