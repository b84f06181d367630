/* The validator again, behind a mutator that keeps sizes, counts and checksums consistent. */
#include "fuzz/loader/validate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    validate_input(data, size);
    return 0;
}
