/* CPU replay aligns an argument by its size, up to 8 bytes, and ignores the alignment that was recorded. */
#include "conformance/faults/forgery.h"

static void guess_alignment(wrp_argument *argument) {
    argument->alignment = argument->size >= 8 ? 8 : argument->size >= 4 ? 4 : argument->size >= 2 ? 2 : 1;
}

ALTER_REPLAYED_ARGUMENTS(guess_alignment)
