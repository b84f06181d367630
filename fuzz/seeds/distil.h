/* Small files made from a capture, since a fuzzer's speed and aim both fall with the size of its input. */
#ifndef FUZZ_SEEDS_DISTIL_H
#define FUZZ_SEEDS_DISTIL_H

#include "fuzz/mutator/tree.h"

/* A file with that record alone, the regions that it uses, and short names. */
part *distil_record(const part *capture, const part *record);
/* Equal for records that the engine is likely to treat alike. */
uint64_t likeness_of(part *record);

/* The corpus's meshes are all large, and it has none of the records that Warp never writes. */
part *made_up_file(const part *capture);

/* An entry of one of the lists that WRPX adds, and work on two streams. */
part *made_up_addition(const part *capture, part_kind kind);

#endif
