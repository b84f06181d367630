/* The generator's kernels, compiled when the target was built. */
#ifndef FUZZ_TARGETS_DIFFERENTIAL_KERNELS_H
#define FUZZ_TARGETS_DIFFERENTIAL_KERNELS_H

/* Puts them where the oracle finds them already made. Returns the path of the common source. */
const char *unpack_kernels(const char *scratch);

#endif
