/* Changes of a file's format and device, and the names that must follow them. */
#ifndef FUZZ_MUTATOR_FORMATS_H
#define FUZZ_MUTATOR_FORMATS_H

#include "fuzz/mutator/tree.h"

/* Turns a CPU file into a CUDA file or back. */
void switch_device(part *file);
/* To number `index` of the formats that the engine reads, or round again. Its modules and meshes become that format's.
 */
void move_to_format(part *file, size_t index);
/* Each leaves a file alone that has such a format. */
void move_to_newest_format(part *file);
void move_to_extended_format(part *file);

void name_files(const part *file, part *module, size_t number);
/* After its key and the file's device, as the kernels of a source module must be. */
void name_symbols(const part *file, part *kernel);
void name_all_symbols(part *file);

#endif
