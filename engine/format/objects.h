/* Meshes and handle slots in a file. A file names an object by a number: Warp uses its address when it was recorded,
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
/* Both lists. */
void wrp_object_entries_write(wrp_writer *out, const wrp_program *program, const wrp_format *format);
uint64_t wrp_slot_entry_count(const wrp_program *program, const wrp_format *format);

/* Finds the object that a number in the file stands for. */
WRP_MUST_USE wrp_status wrp_file_object(const wrp_file *file, uint64_t handle, uint32_t *object, wrp_error *err);
/* Or WRP_MAP_ABSENT. */
uint32_t wrp_file_find_object(const wrp_file *file, uint64_t handle);

/* What the regions' contents say of objects: every mesh index is a vertex, and every stored handle an object. */
WRP_MUST_USE wrp_status wrp_objects_check_contents(wrp_file *file, wrp_error *err);
/* Refuses, by name, the first operation or object that no file can hold. */
WRP_MUST_USE wrp_status wrp_objects_check_saveable(const wrp_program *program, wrp_contents contents, wrp_error *err);

#endif
