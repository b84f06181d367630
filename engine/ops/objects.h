/* The types of object that a handle can stand for, and where in a program handles are stored. */
#ifndef WRP_OPS_OBJECTS_H
#define WRP_OPS_OBJECTS_H

#include "engine/ops/descriptor.h"

typedef struct wrp_object_kind {
    const char *name;
    bool saveable;
    const char *array_names[WRP_OBJECT_ARRAYS];
} wrp_object_kind;

extern const wrp_object_kind wrp_object_kinds[WRP_OBJECT_TYPES];

/* Leaves room for three indices of each triangle, and two nodes for each item, in 31 bits. */
enum {
    WRP_MOST_ITEMS = 1 << 29
};

WRP_MUST_USE wrp_status wrp_object_must_be(const wrp_object_entry *object, wrp_object_type type, wrp_error *err);

/* Checks `count` vertex numbers, which start at the mesh's `first` one. A bad one fails with `status`. */
WRP_MUST_USE wrp_status wrp_mesh_check_indices(const wrp_object_shape *mesh, const void *indices, uint64_t first,
                                               uint64_t count, wrp_status status, wrp_error *err);

/* Visits each handle of the slot that has a byte within the span. */
typedef wrp_status (*wrp_handle_visitor)(void *user, wrp_ref place, wrp_error *err);
WRP_MUST_USE wrp_status wrp_slot_visit(const wrp_program *program, const wrp_handle_slot *slot, wrp_ref start,
                                       uint64_t size, wrp_handle_visitor visit, void *user, wrp_error *err);
/* The same for every handle of every slot. */
WRP_MUST_USE wrp_status wrp_slots_visit_all(const wrp_program *program, wrp_handle_visitor visit, void *user,
                                            wrp_error *err);

/* A fill's bytes are in its record, where no relocation reaches them. This fails, with `status`, at the first fill that
 * puts anything but zeros where a handle belongs. */
WRP_MUST_USE wrp_status wrp_slots_check_fills(const wrp_program *program, wrp_status status, wrp_error *err);

#endif
