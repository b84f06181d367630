/* Radix sort and segmented sort: the kernels before and after CUB. The pairs wait in their arrays' second halves. */
#include "engine/cuda/device/common.cuh"

/* An entry of 4 or 8 bytes, aligned to 4. */
FUNCTION uint64_t load_entry(const uint32_t *array, uint64_t index, uint64_t size) {
    return size == 4 ? array[index] : both_halves(array[2 * index + 1], array[2 * index]);
}

FUNCTION void store_entry(uint32_t *array, uint64_t index, uint64_t size, uint64_t bits) {
    array[size / 4 * index] = low_half(bits);
    if (size == 8) array[2 * index + 1] = high_half(bits);
}

struct pair_arrays {
    const wrp_pairs_job &job;
    uint32_t *keys, *values;

    __device__ explicit pair_arrays(const wrp_pairs_job &of)
        : job(of), keys(at<uint32_t>(of.keys)), values(at<uint32_t>(of.values)) {}

    __device__ void move(uint64_t to, uint64_t from) const {
        uint64_t key = load_entry(keys, from, job.key_size), value = load_entry(values, from, job.value_size);
        store_entry(keys, to, job.key_size, key);
        store_entry(values, to, job.value_size, value);
    }

    /* An unsigned number in the order of the keys. */
    __device__ uint64_t rank(uint64_t index) const {
        uint64_t key = load_entry(keys, index, job.key_size), sign = uint64_t{1} << (8 * job.key_size - 1);
        if (job.type == WRP_U32 || job.type == WRP_U64) return key;
        bool negative_float = (job.type == WRP_F32 || job.type == WRP_F64) && (key & sign);
        return key ^ (negative_float ? sign | (sign - 1) : sign);
    }
};

KERNEL(check_apart, pairs) {
    uint64_t keys = address_of(job.keys), values = address_of(job.values);
    if ((keys != values || job.key_size != job.value_size) &&
        overlap(keys, 2 * job.count * job.key_size, values, 2 * job.count * job.value_size))
        halt(job.site, WRP_FAULT_PAIRS_OVERLAP);
}

KERNEL(sort_gather, sort) {
    pair_arrays pairs(job.pairs);
    EACH_INDEX (i, job.pairs.count) {
        store_entry(at<uint32_t>(job.ranks), i, job.rank_size,
                    pairs.rank(i) >> job.low_bit & UINT64_MAX >> (64 - job.bits));
        at<uint32_t>(job.positions)[i] = (uint32_t)i;
        pairs.move(job.pairs.count + i, i);
    }
}

KERNEL(sort_finish, sort) {
    pair_arrays pairs(job.pairs);
    EACH_INDEX (i, job.pairs.count) pairs.move(i, job.pairs.count + at<uint32_t>(job.sorted_positions)[i]);
}

struct segment {
    int32_t start, end;
};

/* The bounds are copied, so that they stay as checked even if they share memory with what is sorted. */
KERNEL(segments_mark, segments) {
    int64_t count = (int64_t)job.sort.pairs.count;
    EACH_INDEX (s, job.segment_count) {
        segment bounds = at<segment>(job.bounds)[s] = {at<int32_t>(job.starts)[s], at<int32_t>(job.ends)[s]};
        if (bounds.start >= bounds.end) continue;
        if (bounds.start < 0 || bounds.end > count) {
            halt(job.sort.pairs.site, WRP_FAULT_SEGMENT, (int64_t)s, bounds.start, bounds.end, count);
            continue;
        }
        atomic_u64 mark = both_halves(1, (uint64_t)bounds.start);
        atomicAdd(at<atomic_u64>(job.marks) + bounds.start, mark);
        if (bounds.end < count) atomicAdd(at<atomic_u64>(job.marks) + bounds.end, 0 - mark);
    }
}

/* One sort serves all segments: a pair ranks first by where its segment starts, and one in none by where it is. */
KERNEL(segments_gather, segments) {
    pair_arrays pairs(job.sort.pairs);
    EACH_INDEX (i, job.sort.pairs.count) {
        uint64_t cover = at<uint64_t>(job.cover)[i];
        if (high_half(cover) > 1) *at<uint64_t>(job.overlapping) = 1;
        at<uint64_t>(job.sort.ranks)[i] = high_half(cover) == 1 ? both_halves(low_half(cover), pairs.rank(i)) : i << 32;
        at<uint32_t>(job.sort.positions)[i] = (uint32_t)i;
        if (cover) pairs.move(job.sort.pairs.count + i, i);
    }
}

FUNCTION void merge_sort(const pair_arrays &pairs, uint64_t first, uint64_t count) {
    uint64_t spare = pairs.job.count + first;
    for (uint64_t width = 1; width < count; width *= 2) {
        for (uint64_t i = 0; i < count; i++) pairs.move(spare + i, first + i);
        for (uint64_t begin = 0; begin < count; begin += 2 * width) {
            uint64_t middle = lesser(begin + width, count), end = lesser(middle + width, count);
            for (uint64_t to = begin, left = begin, right = middle; to < end; to++) {
                bool takes_left =
                    right == end || (left < middle && pairs.rank(spare + left) <= pairs.rank(spare + right));
                pairs.move(first + to, spare + (takes_left ? left++ : right++));
            }
        }
    }
}

/* Segments that overlap see each other's results, so one thread sorts them in turn. */
KERNEL(segments_finish, segments) {
    pair_arrays pairs(job.sort.pairs);
    if (*at<uint64_t>(job.overlapping)) {
        for (uint64_t s = 0; thread_number() == 0 && s < job.segment_count; s++) {
            segment bounds = at<segment>(job.bounds)[s];
            if (bounds.start < bounds.end)
                merge_sort(pairs, (uint64_t)bounds.start, (uint64_t)(bounds.end - bounds.start));
        }
        return;
    }
    EACH_INDEX (i, job.sort.pairs.count)
        if (at<uint64_t>(job.cover)[i])
            pairs.move(i, job.sort.pairs.count + at<uint32_t>(job.sort.sorted_positions)[i]);
}
