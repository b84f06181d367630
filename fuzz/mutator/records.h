/* New records and their parts, as create.h says of all parts. */
#ifndef FUZZ_MUTATOR_RECORDS_H
#define FUZZ_MUTATOR_RECORDS_H

#include "fuzz/mutator/tree.h"

part *create_record(part *file, uint32_t opcode);
part *create_argument(part *file);
part *create_any_relocation(part *file);

/* Moves the file to a format that has the operation, if the usual one lacks it. */
void admit_opcode(part *file, uint32_t opcode);
void name_any_kernel(part *file, part *launch);

#endif
