#include "engine/cpu/exec.h"

enum {
    LARGEST_FILL_STEP = 16 << 10,
    LEAST_PART_SIZE = 1 << 20,
    LEAST_SHARED_SIZE = 2 * LEAST_PART_SIZE
};

/* A copy from `src`, or a fill with `pattern`, which is one item. */
typedef struct transfer {
    uint8_t *dst;
    const uint8_t *src, *pattern;
    uint64_t count, item_size;
    uint32_t part_count;
} transfer;

/* The filled front doubles until it is as large as fits in the cache, and is then stamped over the rest. */
static void fill(uint8_t *dst, size_t size, const uint8_t *pattern, size_t pattern_size) {
    if (!size) return;
    if (pattern_size == 1) {
        memset(dst, *pattern, size);
        return;
    }
    memcpy(dst, pattern, pattern_size);
    for (size_t done = pattern_size, step = done; done < size; done += step) {
        if (done <= LARGEST_FILL_STEP) step = done;
        memcpy(dst + done, dst, WRP_MIN(step, size - done));
    }
}

static void move_part(void *user, uint32_t part) {
    const transfer *work = user;
    uint64_t start = work->item_size * wrp_part_start(work->count, part, work->part_count),
             end = work->item_size * wrp_part_start(work->count, part + 1, work->part_count);
    if (work->src)
        memcpy(work->dst + start, work->src + start, end - start);
    else
        fill(work->dst + start, end - start, work->pattern, work->item_size);
}

/* Parts are as large as can be, so that the C library still sees which of them will not fit in the cache. */
static wrp_status share_out(const wrp_exec *exec, transfer work) {
    work.part_count = (uint32_t)WRP_MIN(work.count * work.item_size / LEAST_PART_SIZE, exec->crew->size);
    wrp_crew_run(exec->crew, work.part_count, move_part, &work);
    return WRP_OK;
}

wrp_status wrp_cpu_run_write(const wrp_exec *exec, const wrp_write_op *op, wrp_error *err) {
    (void)err;
    memcpy(wrp_cpu_at(exec, op->dst), op->data.data, op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_memcpy(const wrp_exec *exec, const wrp_memcpy_op *op, wrp_error *err) {
    (void)err;
    uint8_t *dst = wrp_cpu_at(exec, op->dst);
    const uint8_t *src = wrp_cpu_at(exec, op->src);
    if (op->size >= LEAST_SHARED_SIZE && wrp_are_apart(dst, src, op->size))
        return share_out(exec, (transfer){.dst = dst, .src = src, .count = op->size, .item_size = 1});
    memmove(dst, src, op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_memset(const wrp_exec *exec, const wrp_memset_op *op, wrp_error *err) {
    (void)err;
    uint8_t *dst = wrp_cpu_at(exec, op->dst), value = (uint8_t)op->value;
    if (op->size >= LEAST_SHARED_SIZE)
        return share_out(exec, (transfer){.dst = dst, .pattern = &value, .count = op->size, .item_size = 1});
    memset(dst, value, op->size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_alloc(const wrp_exec *exec, const wrp_alloc_op *op, wrp_error *err) {
    (void)exec, (void)op, (void)err;
    return WRP_OK;
}

wrp_status wrp_cpu_run_memtile(const wrp_exec *exec, const wrp_memtile_op *op, wrp_error *err) {
    (void)err;
    uint8_t *dst = wrp_cpu_at(exec, op->dst);
    size_t size = op->repeats * op->pattern_size;
    if (size >= LEAST_SHARED_SIZE)
        return share_out(
            exec,
            (transfer){.dst = dst, .pattern = op->pattern.data, .count = op->repeats, .item_size = op->pattern_size});
    fill(dst, size, op->pattern.data, op->pattern_size);
    return WRP_OK;
}
