/* Warp lists one symbol for each key in a module. A generic kernel's overloads share a key, and so do the kernels that
 * one function makes, so all their launches name the first. Only the module's own symbols show that there are others.
 */
#ifndef WRP_FORMAT_NAMESAKES_H
#define WRP_FORMAT_NAMESAKES_H

#include "engine/format/file.h"

typedef struct wrp_namesakes {
    bool exist, was_warned_of;
    const wrp_launch_op *first_launch;
} wrp_namesakes;

/* Both take one entry for each kernel, zeroed at first. This is for every function that a module defines. */
void wrp_namesakes_note(const wrp_program *program, uint32_t module, wrp_bytes symbol, wrp_namesakes *of_kernels);
/* And this is then for every launch, in order. It refuses one that is surely of a namesake, and warns if it may be. */
WRP_MUST_USE wrp_status wrp_namesakes_check(wrp_file *file, const wrp_op *op, wrp_namesakes *of_kernels,
                                            wrp_error *err);

#endif
