/* The blocks of a sparse matrix in scratch, as the sparse operations see them. */
#ifndef WRP_CUDA_BLOCKS_CUH
#define WRP_CUDA_BLOCKS_CUH

#include "engine/cuda/device/common.cuh"

/* The part of the list that an entry is in. */
struct block_range {
    uint32_t begin, end;
};

FUNCTION uint64_t block_count(const wrp_blocks_job &job) {
    return *at<uint64_t>(job.count);
}

FUNCTION void put_block(const wrp_blocks_job &job, uint64_t index, uint64_t count, uint64_t key, uint64_t source) {
    at<uint64_t>(job.keys)[index] = key;
    at<uint32_t>(job.sources)[index] = (uint32_t)source;
    at<block_range>(job.ranges)[index] = {0, index < count ? (uint32_t)count : 0};
}

/* How many sorted blocks lie in the rows before this one. */
FUNCTION uint64_t blocks_before_row(const wrp_blocks_job &job, uint64_t row) {
    const uint64_t *keys = at<uint64_t>(job.sorted_keys);
    return first_where(0, block_count(job), [=](uint64_t i) { return high_half(keys[i]) >= row; });
}

/* Whether any scalar of a block has one of these bits. */
FUNCTION bool has_any_bit(const uint8_t *block, uint64_t size, uint64_t scalar_size, uint64_t bits) {
    for (uint64_t byte = 0; byte < size; byte++)
        if (block[byte] & bits >> 8 * (byte & (scalar_size - 1))) return true;
    return false;
}

#endif
