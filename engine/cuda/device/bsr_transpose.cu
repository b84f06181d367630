/* The first two kernels read the inputs into scratch, and check them. The others read nothing but scratch. */
#include "engine/cuda/device/blocks.cuh"

KERNEL(transpose_check, transpose) {
    const int32_t *starts = at<int32_t>(job.src_starts), *lengths = at<int32_t>(job.src_lengths);
    const int32_t *padded_starts = at<int32_t>(job.padded_starts);
    int64_t capacity = (int64_t)job.sorting.capacity, room = (int64_t)job.padded_room;
    EACH_INDEX (row, job.row_count) {
        int64_t begin = starts[row], end = starts[row + 1];
        if (lengths) end = lesser(end, begin + lengths[row]);
        bool is_bad = begin < 0 || end < begin || (end > begin && end > capacity);
        if (is_bad) halt(job.site, WRP_FAULT_SOURCE_ROW, (int64_t)row, begin, end, capacity);
        at<uint64_t>(job.row_sizes)[row] = is_bad ? 0 : (uint64_t)(end - begin);
    }
    EACH_INDEX (row, padded_starts ? job.column_count + 1 : 0) {
        int32_t start = at<int32_t>(job.starts)[row] = padded_starts[row], least = row ? padded_starts[row - 1] : 0;
        if (start < least || start > room) halt(job.site, WRP_FAULT_PADDED_START, (int64_t)row, start, least, room);
    }
}

/* It stays in bounds even after a failed check, since a bad row counts as empty. */
KERNEL(transpose_gather, transpose) {
    const uint64_t *row_ends = at<uint64_t>(job.row_ends);
    uint64_t count = job.row_count ? row_ends[job.row_count - 1] : 0;
    if (thread_number() == 0) *at<uint64_t>(job.sorting.count) = count;
    EACH_INDEX (i, job.sorting.capacity) {
        uint64_t key = UINT64_MAX, source = 0;
        if (i < count) {
            uint64_t row = first_where(0, job.row_count, [=](uint64_t k) { return row_ends[k] > i; });
            source = at<uint32_t>(job.src_starts)[row] + i - (row ? row_ends[row - 1] : 0);
            int32_t column = at<int32_t>(job.src_cols)[source];
            if ((uint32_t)column >= job.column_count)
                halt(job.site, WRP_FAULT_SOURCE_COLUMN, (int64_t)source, column, (int64_t)job.column_count);
            key = both_halves((uint32_t)column, row);
        }
        put_block(job.sorting, i, count, key, source);
    }
}

/* A padded result then overwrites some of this. */
KERNEL(transpose_origin, transpose) {
    EACH_INDEX (i, block_count(job.sorting)) at<uint32_t>(job.origin)[i] = at<uint32_t>(job.sorting.sorted_sources)[i];
    EACH_INDEX (row, job.restores_starts ? job.column_count + 1 : 0)
        at<int32_t>(job.dst_starts)[row] = at<int32_t>(job.starts)[row];
}

/* Past the last block the key is all ones, which gives the column -1. */
KERNEL(transpose_compact, transpose) {
    EACH_INDEX (i, job.sorting.capacity)
        at<uint32_t>(job.dst_cols)[i] = low_half(at<uint64_t>(job.sorting.sorted_keys)[i]);
    EACH_INDEX (row, job.column_count + 1)
        at<uint32_t>(job.dst_starts)[row] = (uint32_t)blocks_before_row(job.sorting, row);
}

KERNEL(transpose_padded, transpose) {
    const uint32_t *starts = at<uint32_t>(job.starts);
    int32_t *status = at<int32_t>(job.status);
    EACH_INDEX (row, job.column_count) {
        uint64_t first = blocks_before_row(job.sorting, row), length = blocks_before_row(job.sorting, row + 1) - first;
        uint64_t slots = starts[row + 1] - starts[row], kept = length <= slots ? length : 0;
        at<uint32_t>(job.dst_lengths)[row] = (uint32_t)kept;
        for (uint64_t i = 0; i < slots; i++) {
            if (i < kept)
                at<uint32_t>(job.dst_cols)[starts[row] + i] =
                    low_half(at<uint64_t>(job.sorting.sorted_keys)[first + i]);
            at<int32_t>(job.origin)[starts[row] + i] =
                i < kept ? at<int32_t>(job.sorting.sorted_sources)[first + i] : -1;
        }
        if (length > slots && status) atomicMax(status, 1);
    }
}
