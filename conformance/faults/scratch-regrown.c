/* A CPU device's sorts share one work buffer. A larger sort replaces it, and graphs go on using the one that was freed.
 */
#include "conformance/faults/fault.h"
#include "engine/cpu/exec.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct work_buffer {
    const wrp_device *device; /* others keep to their own scratch */
    void *memory;
    uint64_t size, users;
} shared;

static uint64_t keys_size(const wrp_radix_sort_op *sort) {
    return sort->count * wrp_type_size((wrp_type)sort->type);
}

/* 0 for a plan that does not sort. */
static uint64_t size_needed(const wrp_program *program) {
    uint64_t size = 0;
    bool sorts = false;
    WRP_EACH (op, program->ops) {
        wrp_footprint footprint;
        if (wrp_op_check(program, op, &footprint, NULL) == WRP_OK) size = WRP_MAX(size, footprint.scratch_size);
        if (op->opcode == WRP_OP_RADIX_SORT) size = WRP_MAX(size, keys_size(op->fields));
        sorts |= op->opcode == WRP_OP_RADIX_SORT || op->opcode == WRP_OP_SEGMENTED_SORT;
    }
    return sorts ? size : 0;
}

static bool shares(const wrp_plan *plan) {
    return plan->device == shared.device && size_needed(&plan->program);
}

WRAP(wrp_status, wrp_cpu_prepare, const wrp_plan *plan, bool eager, wrp_exec **out, wrp_error *err) {
    WRP_TRY(real_wrp_cpu_prepare(plan, eager, out, err));
    uint64_t size = size_needed(&plan->program);
    if (!size) return WRP_OK;
    pthread_mutex_lock(&lock);
    if (!shared.users) shared.device = plan->device;
    if (shares(plan) && size > shared.size) {
        wrp_block_destroy(wrp_plan_allocator(plan), shared.memory, shared.size);
        shared.memory = wrp_block_create(wrp_plan_allocator(plan), size, _Alignof(max_align_t));
        shared.size = size;
    }
    shared.users += shares(plan);
    (*out)->scratch = shares(plan) ? shared.memory : wrp_arena_take(&(*out)->arena, size, 1);
    pthread_mutex_unlock(&lock);
    return WRP_OK;
}

WRAP(void, wrp_cpu_destroy, wrp_exec *exec) {
    pthread_mutex_lock(&lock);
    if (shares(exec->plan) && shared.users && !--shared.users) {
        wrp_block_destroy(wrp_plan_allocator(exec->plan), shared.memory, shared.size);
        shared = (struct work_buffer){0};
    }
    pthread_mutex_unlock(&lock);
    real_wrp_cpu_destroy(exec);
}

/* The engine's radix sort needs no work buffer, so this one keeps its keys there for a moment. */
WRAP(wrp_status, wrp_cpu_run_radix_sort, const wrp_exec *exec, const wrp_radix_sort_op *op, wrp_error *err) {
    memmove(exec->scratch, wrp_cpu_at(exec, op->keys), keys_size(op));
    memmove(wrp_cpu_at(exec, op->keys), exec->scratch, keys_size(op));
    return real_wrp_cpu_run_radix_sort(exec, op, err);
}
