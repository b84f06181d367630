/* A folder for a target that saves files or loads its own kernels. */
#ifndef FUZZ_SUPPORT_SCRATCH_H
#define FUZZ_SUPPORT_SCRATCH_H

/* The first call makes it, and it goes when the process does, even by a crash. From then on, a compiler cannot be run,
 * so a target that came to need one would fail on every machine, and not only on those that lack it. */
const char *scratch_folder(void);

#endif
