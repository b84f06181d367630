/* Raw bytes into the parser and the validator. */
#include "fuzz/loader/validate.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    validate_input(data, size);
    return 0;
}
