#include "engine/cpu/fibers.h"

#include <sys/mman.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define LEAVE_STACK __sanitizer_start_switch_fiber
#define ENTER_STACK __sanitizer_finish_switch_fiber
#define FORGET_FRAMES __asan_unpoison_memory_region
#else
#define LEAVE_STACK(saved, to, size) ((void)(saved))
#define ENTER_STACK(saved, from, size) ((void)(saved))
#define FORGET_FRAMES(stack, size) ((void)0)
#endif

enum {
    /* Warp's 1 MiB, and room to report a failed assertion. */
    STACK_SIZE = (1024 + 64) << 10,
    /* A kernel takes its whole frame in one step, so it could step over a single page. */
    GUARD_SIZE = 1 << 20,
    SPACING = GUARD_SIZE + STACK_SIZE
};

static uint8_t *stack_of(const wrp_fibers *fibers, uint32_t index) {
    return fibers->stacks + (size_t)index * SPACING + GUARD_SIZE;
}

static bool map_stacks(wrp_fibers *fibers) {
    void *stacks = mmap(NULL, (size_t)fibers->count * SPACING, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED) return false;
    fibers->stacks = stacks;
    for (uint32_t i = 0; i < fibers->count; i++)
        if (mprotect(stack_of(fibers, i), STACK_SIZE, PROT_READ | PROT_WRITE) != 0) return false;
    return true;
}

wrp_status wrp_fibers_reserve(wrp_fibers *fibers, wrp_arena *arena, wrp_error *err) {
    fibers->suspended = wrp_arena_take(arena, fibers->count, sizeof *fibers->suspended);
    if (fibers->suspended && map_stacks(fibers)) return WRP_OK;
    return WRP_FAIL(err, WRP_NO_MEMORY, "out of memory for the stacks of %" PRIu32 " lanes", fibers->count);
}

void wrp_fibers_release(wrp_fibers *fibers) {
    if (!fibers->stacks) return;
    for (uint32_t i = 0; i < fibers->count; i++) FORGET_FRAMES(stack_of(fibers, i), STACK_SIZE);
    munmap(fibers->stacks, (size_t)fibers->count * SPACING);
}

/* makecontext passes only ints. */
static void begin(unsigned high, unsigned low) {
    wrp_fibers *fibers = (wrp_fibers *)((uintptr_t)high << 32 | low); // NOLINT(performance-no-int-to-ptr)
    ENTER_STACK(NULL, &fibers->resumer_stack, &fibers->resumer_stack_size);
    fibers->work(fibers->user);
    LEAVE_STACK(NULL, fibers->resumer_stack, fibers->resumer_stack_size);
}

void wrp_fiber_restart(wrp_fibers *fibers, uint32_t index) {
    ucontext_t *context = &fibers->suspended[index];
    FORGET_FRAMES(stack_of(fibers, index), STACK_SIZE);
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack_of(fibers, index), .ss_size = STACK_SIZE};
    context->uc_link = &fibers->resumer;
    makecontext(context, (void (*)(void))begin, 2, (unsigned)((uintptr_t)fibers >> 32), (unsigned)(uintptr_t)fibers);
}

void wrp_fiber_resume(wrp_fibers *fibers, uint32_t index) {
    void *frames = NULL;
    LEAVE_STACK(&frames, stack_of(fibers, index), STACK_SIZE);
    swapcontext(&fibers->resumer, &fibers->suspended[index]);
    ENTER_STACK(frames, NULL, NULL);
}

void wrp_fiber_yield(wrp_fibers *fibers, uint32_t index) {
    void *frames = NULL;
    LEAVE_STACK(&frames, fibers->resumer_stack, fibers->resumer_stack_size);
    swapcontext(&fibers->suspended[index], &fibers->resumer);
    ENTER_STACK(frames, NULL, NULL);
}
