/* Radix sort and segmented sort. A stable sort has one result, so only the scratch halves differ from Warp's. */
#include "engine/cpu/sort_pairs.h"

enum {
    PAIRS_IN_A_PART = 4096,
    MOST_PARTS = 64
};

/* Moving a value must not change a key that was already counted. Rebinding can bring that about, so it is seen to here.
 */
static wrp_status check_apart(wrp_pairs arrays, uint64_t half, size_t key_size, size_t value_size, wrp_error *err) {
    if ((arrays.keys == arrays.values && key_size == value_size) ||
        !wrp_overlap((uintptr_t)arrays.keys, 2 * half * key_size, (uintptr_t)arrays.values, 2 * half * value_size))
        return WRP_OK;
    return WRP_FAIL(err, WRP_RUN_FAILED, "keys and values overlap");
}

wrp_status wrp_cpu_run_radix_sort(const wrp_exec *exec, const wrp_radix_sort_op *op, wrp_error *err) {
    if (!op->count || op->low_bit == op->high_bit) return WRP_OK;
    wrp_pairs arrays = {wrp_cpu_at(exec, op->keys), wrp_cpu_at(exec, op->values)};
    wrp_sorter sorter = wrp_sorter_for(exec, (wrp_type)op->type, op->value_size);
    WRP_TRY(check_apart(arrays, op->count, sorter.key_size, sorter.value_size, err));
    uint64_t bits = UINT64_MAX >> (64 - (op->high_bit - op->low_bit)) << op->low_bit;
    wrp_sort_pairs(&sorter, arrays, wrp_pairs_from(&sorter, arrays, op->count), op->count, bits);
    return WRP_OK;
}

typedef struct segment {
    int32_t start, end;
} segment;

typedef struct segmented {
    wrp_sorter sorter;
    wrp_pairs arrays;
    uint64_t half;
    segment *segments; /* those that have something to sort */
    uint64_t segment_count, pair_count, longest;
    bool are_in_order; /* and so apart */
    uint32_t part_count;
} segmented;

/* The bounds are copied, so that they stay as checked even if they share memory with what is sorted. */
static wrp_status list_segments(const wrp_exec *exec, const wrp_segmented_sort_op *op, segmented *work,
                                wrp_error *err) {
    const uint8_t *starts = wrp_cpu_at(exec, op->starts), *ends = wrp_cpu_at(exec, op->ends);
    for (int64_t s = 0, reached = 0; s < (int64_t)op->segment_count; s++) {
        int32_t start = wrp_get_i32(starts, s), end = wrp_get_i32(ends, s);
        if (op->strict && end < start)
            return WRP_FAIL(err, WRP_RUN_FAILED, "segment %" PRId64 " runs backwards, from %" PRId32 " to %" PRId32, s,
                            start, end);
        if ((op->strict || start < end) && (start < 0 || end > (int64_t)op->count))
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "segment %" PRId64 " runs from %" PRId32 " to %" PRId32 ", outside 0 to %" PRIu64, s, start,
                            end, op->count);
        if (start >= end || start + 1 == end) continue;
        work->segments[work->segment_count++] = (segment){start, end};
        work->pair_count += (uint64_t)(end - start);
        work->longest = WRP_MAX(work->longest, (uint64_t)(end - start));
        work->are_in_order &= reached <= start;
        reached = end;
    }
    return WRP_OK;
}

static void sort_segments(void *user, uint32_t part) {
    const segmented *work = user;
    uint64_t end = wrp_part_start(work->segment_count, part + 1, work->part_count);
    for (uint64_t s = wrp_part_start(work->segment_count, part, work->part_count); s < end; s++) {
        wrp_pairs data = wrp_pairs_from(&work->sorter, work->arrays, (uint64_t)work->segments[s].start);
        wrp_sort_pairs(&work->sorter, data, wrp_pairs_from(&work->sorter, data, work->half),
                       (uint64_t)(work->segments[s].end - work->segments[s].start), UINT32_MAX);
    }
}

wrp_status wrp_cpu_run_segmented_sort(const wrp_exec *exec, const wrp_segmented_sort_op *op, wrp_error *err) {
    segmented work = {.sorter = wrp_sorter_for(exec, (wrp_type)op->type, 4),
                      .arrays = {wrp_cpu_at(exec, op->keys), wrp_cpu_at(exec, op->values)},
                      .half = op->count,
                      .segments = exec->scratch,
                      .are_in_order = true};
    WRP_TRY(check_apart(work.arrays, op->count, 4, 4, err));
    WRP_TRY(list_segments(exec, op, &work, err));
    uint64_t parts = WRP_MIN(WRP_MIN(work.pair_count / PAIRS_IN_A_PART, work.segment_count), MOST_PARTS);
    /* A segment that is most of the work does better with the threads to itself. */
    bool is_worth_sharing = parts >= 4 && work.longest <= work.pair_count / 2;
    work.part_count = work.are_in_order && is_worth_sharing ? (uint32_t)parts : 1;
    wrp_crew_run(exec->crew, work.part_count, sort_segments, &work);
    return WRP_OK;
}
