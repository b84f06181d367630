/* Prints one source file of the generator's kernels, by its index in kernel_file. */
#include "oracle/generate/kernels.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    size_t index = argc == 2 ? strtoul(argv[1], NULL, 10) : KERNEL_FILES;
    if (index >= KERNEL_FILES) return 2;
    pool memory = {0};
    wrp_bytes source = kernel_source(&memory, index);
    bool is_written = fwrite(source.data, 1, source.size, stdout) == source.size && fflush(stdout) == 0;
    pool_free(&memory);
    return !is_written;
}
