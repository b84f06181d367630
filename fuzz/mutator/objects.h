/* Meshes, BVHs and hash grids: Warp's list of the first, and WRPX's list of all three with their states. */
#ifndef FUZZ_MUTATOR_OBJECTS_H
#define FUZZ_MUTATOR_OBJECTS_H

#include "engine/ops/program.h"
#include "fuzz/mutator/tree.h"

/* The caller puts each in its list. */
part *create_mesh(part *file);
part *create_object(part *file, wrp_object_type type);
/* Gives it a new state that goes with its counts, or takes its state away. */
void settle_object(part *object);

/* Each adds one if the file has none. */
uint64_t any_handle(part *file);
size_t place_of_any(part *file, wrp_object_type type);

/* The handles in relocations and slots follow. */
void turn_meshes_into_objects(part *file);
void turn_objects_into_meshes(part *file);

#endif
