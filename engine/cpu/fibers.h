/* Calls that can be suspended, each on a stack of its own. One thread resumes them, one at a time. */
#ifndef WRP_CPU_FIBERS_H
#define WRP_CPU_FIBERS_H

#include "engine/base/memory.h"

#include <ucontext.h>

/* It must not move once it is reserved. */
typedef struct wrp_fibers {
    uint32_t count;
    void (*work)(void *user);
    void *user;
    uint8_t *stacks;
    ucontext_t *suspended, resumer;
    const void *resumer_stack; /* for AddressSanitizer */
    size_t resumer_stack_size;
} wrp_fibers;

/* The caller sets the first three members and zeroes the rest. Release them whether or not this succeeds. */
WRP_MUST_USE wrp_status wrp_fibers_reserve(wrp_fibers *fibers, wrp_arena *arena, wrp_error *err);
void wrp_fibers_release(wrp_fibers *fibers);

/* The fiber forgets any unfinished call, and will call `work` when it is resumed. */
void wrp_fiber_restart(wrp_fibers *fibers, uint32_t index);
/* Returns when the fiber yields or its work returns. */
void wrp_fiber_resume(wrp_fibers *fibers, uint32_t index);
/* Called by that fiber. */
void wrp_fiber_yield(wrp_fibers *fibers, uint32_t index);

#endif
