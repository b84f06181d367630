/* Only the last kernel writes outside scratch, and it reads nothing else. */
#include "engine/cuda/device/blocks.cuh"

FUNCTION int64_t mask_row_end(const wrp_triplets_job &job, uint64_t row) {
    const int32_t *starts = at<int32_t>(job.row_starts), *lengths = at<int32_t>(job.row_lengths);
    return lengths ? (int64_t)starts[row] + lengths[row] : starts[row + 1];
}

KERNEL(triplets_check, triplets) {
    const int32_t *live_count = at<int32_t>(job.live_count), *mask = at<int32_t>(job.out_cols);
    int64_t capacity = (int64_t)job.sorting.capacity, live = live_count ? *live_count : capacity;
    if (thread_number() == 0) *at<int64_t>(job.live) = live;
    if (live < 0 || live > capacity) return halt(job.site, WRP_FAULT_LIVE_COUNT, live, capacity);
    EACH_INDEX (row, job.masked ? job.row_count : 0) {
        int64_t begin = at<int32_t>(job.row_starts)[row], end = mask_row_end(job, row), room = (int64_t)job.mask_room;
        if (begin < 0 || end < begin || (end > begin && end > room))
            return halt(job.site, WRP_FAULT_MASK_ROW, (int64_t)row, begin, end, room);
        for (int64_t k = begin + 1; k < end; k++)
            if (mask[k] < mask[k - 1]) return halt(job.site, WRP_FAULT_MASK_ORDER, (int64_t)row);
    }
}

FUNCTION bool is_in_matrix(const wrp_triplets_job &job, uint64_t triplet) {
    int32_t row = at<int32_t>(job.rows)[triplet], column = at<int32_t>(job.cols)[triplet];
    if ((uint32_t)row >= job.row_count || (uint32_t)column >= job.column_count) return false;
    if (!job.masked) return true;
    const int32_t *mask = at<int32_t>(job.out_cols);
    uint64_t end = (uint64_t)mask_row_end(job, (uint64_t)row);
    uint64_t found =
        first_where((uint64_t)at<int32_t>(job.row_starts)[row], end, [=](uint64_t k) { return mask[k] >= column; });
    return found < end && mask[found] == column;
}

FUNCTION bool is_nonzero(const wrp_triplets_job &job, uint64_t triplet) {
    uint64_t size = job.block_scalars * job.scalar_size;
    return has_any_bit(at<uint8_t>(job.blocks) + triplet * size, size, job.scalar_size, job.nonzero_bits);
}

/* The high half counts those in the matrix, and the low half those of them that are kept. */
KERNEL(triplets_mark, triplets) {
    EACH_INDEX (i, job.sorting.capacity) {
        bool inside = i < *at<uint64_t>(job.live) && is_in_matrix(job, i);
        at<uint64_t>(job.sorting.marks)[i] = both_halves(inside, inside && (!job.nonzero_bits || is_nonzero(job, i)));
    }
}

/* `leftovers` is what the two packings leave in `order` behind the survivors. */
KERNEL(triplets_gather, triplets) {
    const wrp_blocks_job &sorting = job.sorting;
    const uint64_t *totals = at<uint64_t>(sorting.totals);
    uint64_t all = sorting.capacity ? totals[sorting.capacity - 1] : 0, inside = high_half(all), kept = low_half(all);
    if (thread_number() == 0) *at<uint64_t>(sorting.count) = kept;
    EACH_INDEX (i, sorting.capacity) {
        uint64_t mark = at<uint64_t>(sorting.marks)[i];
        if (high_half(mark)) at<uint32_t>(job.leftovers)[high_half(totals[i]) - 1] = (uint32_t)i;
        if (i >= inside) at<uint32_t>(job.leftovers)[i] = (uint32_t)i;
        if (low_half(mark))
            put_block(sorting, low_half(totals[i]) - 1, kept,
                      both_halves(at<uint32_t>(job.rows)[i], at<uint32_t>(job.cols)[i]), i);
        if (i >= kept) put_block(sorting, i, kept, UINT64_MAX, 0);
    }
}

KERNEL(triplets_mark_ends, triplets) {
    const uint64_t *keys = at<uint64_t>(job.sorting.sorted_keys);
    uint64_t count = block_count(job.sorting);
    EACH_INDEX (i, job.sorting.capacity)
        at<uint64_t>(job.sorting.marks)[i] = i < count && (i + 1 == count || keys[i + 1] != keys[i]);
}

KERNEL(triplets_finish, triplets) {
    const wrp_blocks_job &sorting = job.sorting;
    const uint64_t *distinct_up_to = at<uint64_t>(sorting.totals);
    EACH_INDEX (i, *at<uint64_t>(job.live)) {
        at<uint32_t>(job.order)[i] = at<uint32_t>(i < block_count(sorting) ? sorting.sorted_sources : job.leftovers)[i];
        if (!at<uint64_t>(sorting.marks)[i]) continue;
        at<uint32_t>(job.out_cols)[distinct_up_to[i] - 1] = low_half(at<uint64_t>(sorting.sorted_keys)[i]);
        at<uint32_t>(job.ends)[distinct_up_to[i] - 1] = (uint32_t)i + 1;
    }
    EACH_INDEX (row, job.row_count + 1) {
        uint64_t before = blocks_before_row(sorting, row);
        uint32_t distinct = before ? (uint32_t)distinct_up_to[before - 1] : 0, *total = at<uint32_t>(job.block_total);
        at<uint32_t>(job.row_starts)[row] = distinct;
        if (total && row == job.row_count) *total = distinct;
    }
}
