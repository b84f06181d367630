/* One sort serves every row. A key is the first slot of its row and then its column, and a slot in no row is a row of
 * its own, so nothing leaves its row. Only the last two kernels write outside scratch, and they read nothing else. */
#include "engine/cuda/device/blocks.cuh"

KERNEL(compress_check, compress) {
    const int32_t *starts = at<int32_t>(job.row_starts), *lengths = at<int32_t>(job.row_lengths);
    int64_t capacity = (int64_t)job.sorting.capacity;
    EACH_INDEX (row, job.row_count) {
        int64_t begin = starts[row], next = starts[row + 1], length = lengths ? lengths[row] : next - begin;
        if (begin < 0 || begin > capacity) return halt(job.site, WRP_FAULT_ROW_START, (int64_t)row, begin, 0, capacity);
        if (next < begin || next > capacity)
            return halt(job.site, WRP_FAULT_ROW_START, (int64_t)row + 1, next, begin, capacity);
        if (length < 0 || length > next - begin)
            return halt(job.site, WRP_FAULT_ROW_LENGTH, (int64_t)row, length, next - begin);
        at<block_range>(job.rows)[row] = {(uint32_t)begin, (uint32_t)(begin + length)};
    }
}

FUNCTION bool is_dropped_as_zero(const wrp_compress_job &job, uint64_t slot) {
    uint64_t size = job.block_scalars * job.scalar_size;
    return job.drops_zeros &&
           !has_any_bit(at<uint8_t>(job.blocks) + slot * size, size, job.scalar_size, job.nonzero_bits);
}

/* A slot in no row gets an empty range. */
KERNEL(compress_gather, compress) {
    const block_range *rows = at<block_range>(job.rows);
    EACH_INDEX (slot, job.sorting.capacity) {
        uint64_t row = first_where(0, job.row_count, [=](uint64_t k) { return rows[k].end > slot; });
        bool is_live = row < job.row_count && rows[row].begin <= slot;
        block_range range = is_live ? rows[row] : block_range{(uint32_t)slot, (uint32_t)slot};
        int32_t column = is_live ? at<int32_t>(job.cols)[slot] : -1;
        if (column >= 0 && is_dropped_as_zero(job, slot)) column = -1;
        at<block_range>(job.sorting.ranges)[slot] = range;
        at<uint64_t>(job.sorting.keys)[slot] = both_halves(range.begin, (uint32_t)column);
        at<uint32_t>(job.sorting.sources)[slot] = (uint32_t)slot;
    }
}

/* The first of each run of one column in the matrix. */
KERNEL(compress_mark, compress) {
    const uint64_t *keys = at<uint64_t>(job.sorting.sorted_keys);
    EACH_INDEX (slot, job.sorting.capacity)
        at<uint64_t>(job.sorting.marks)[slot] =
            low_half(keys[slot]) < job.column_count && (slot == 0 || keys[slot - 1] != keys[slot]);
}

FUNCTION uint64_t runs_before(const wrp_compress_job &job, uint64_t slot) {
    return slot ? at<uint64_t>(job.sorting.totals)[slot - 1] : 0;
}

FUNCTION uint64_t runs_in(const wrp_compress_job &job, block_range row) {
    return runs_before(job, row.end) - runs_before(job, row.begin);
}

/* Where the run that starts at this slot goes. */
FUNCTION uint64_t place_of_run(const wrp_compress_job &job, uint64_t slot) {
    uint32_t begin = at<block_range>(job.sorting.ranges)[slot].begin;
    return job.packs ? runs_before(job, slot) : begin + runs_before(job, slot) - runs_before(job, begin);
}

/* No run goes there: it is past the packed matrix, or behind the runs of a row that stays in place. */
FUNCTION bool is_left_over(const wrp_compress_job &job, uint64_t slot) {
    if (job.packs) return slot >= runs_before(job, job.sorting.capacity);
    block_range row = at<block_range>(job.sorting.ranges)[slot];
    return slot < row.end && slot >= row.begin + runs_in(job, row);
}

KERNEL(compress_structure, compress) {
    const block_range *rows = at<block_range>(job.rows);
    EACH_INDEX (slot, job.sorting.capacity) {
        uint32_t column = low_half(at<uint64_t>(job.sorting.sorted_keys)[slot]);
        if (at<uint64_t>(job.sorting.marks)[slot]) at<uint32_t>(job.cols)[place_of_run(job, slot)] = column;
        if (is_left_over(job, slot)) at<uint32_t>(job.cols)[slot] = job.packs ? UINT32_MAX : column;
    }
    EACH_INDEX (row, job.row_count) {
        if (job.packs)
            at<uint32_t>(job.row_starts)[row + 1] = (uint32_t)runs_before(job, rows[row].end);
        else
            at<uint32_t>(job.row_lengths)[row] = (uint32_t)runs_in(job, rows[row]);
    }
    if (job.packs && thread_number() == 0) *at<uint32_t>(job.row_starts) = 0;
}

template <class T> FUNCTION void move_blocks(const wrp_compress_job &job) {
    const uint64_t *keys = at<uint64_t>(job.sorting.sorted_keys), lanes = job.block_scalars;
    const uint32_t *sources = at<uint32_t>(job.sorting.sorted_sources);
    const T *old_blocks = at<T>(job.old_blocks);
    EACH_INDEX (i, job.sorting.capacity * lanes) {
        uint64_t slot = i / lanes, lane = i % lanes;
        T total = old_blocks[sources[slot] * lanes + lane];
        if (is_left_over(job, slot)) at<T>(job.blocks)[i] = job.packs ? T(0) : total;
        if (!at<uint64_t>(job.sorting.marks)[slot]) continue;
        for (uint64_t next = slot + 1; next < job.sorting.capacity && keys[next] == keys[slot]; next++)
            total = with_one_nan(total + old_blocks[sources[next] * lanes + lane]);
        at<T>(job.blocks)[place_of_run(job, slot) * lanes + lane] = total;
    }
}

KERNEL(compress_blocks, compress) {
    if (job.scalar_size == sizeof(float))
        move_blocks<float>(job);
    else
        move_blocks<double>(job);
}
