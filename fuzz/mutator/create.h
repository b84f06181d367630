/* New parts that are likely to be valid in a file. What they need of it, such as a kernel or regions, is added. */
#ifndef FUZZ_MUTATOR_CREATE_H
#define FUZZ_MUTATOR_CREATE_H

#include "fuzz/mutator/tree.h"

/* The caller puts it in a list. */
part *create_part(part *file, part_kind kind);
part *create_record(part *file, uint32_t opcode);
/* A copy of a part of another file, with copies of the regions that it refers to. */
part *import_part(part *file, const part *donor, const part *item);

blob any_name(void);
/* Turns a CPU file into a CUDA file or back, with its modules' names to match. */
void switch_device(part *file);
/* To number `index` of the formats that the engine reads, or round again. Its modules get what that format has. */
void move_to_format(part *file, size_t index);

#endif
