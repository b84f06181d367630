/* Leaves equal blocks in the order that the CPU's introsort does (design/operations.md), a level of splits at a time.
 *
 * A split's two cursors exchange the k-th entry from the left that is not below the pivot with the k-th from the right
 * that is not above it, until they meet. Once a scan has counted both kinds, each entry can work out its own part. */
#include "engine/cuda/device/blocks.cuh"

FUNCTION bool is_long(block_range range) {
    return range.end - range.begin > WRP_SHORT_RANGE;
}

/* The budget of splits is twice the whole logarithm of the count. */
FUNCTION bool is_split(const wrp_blocks_job &job, block_range range) {
    return is_long(range) && block_count(job) >> (job.level / 2 + 1);
}

struct block_entry {
    uint64_t key;
    uint32_t source;
};

struct block_list {
    uint64_t *keys;
    uint32_t *sources;

    __device__ block_list(const wrp_blocks_job &job, uint64_t first)
        : keys(at<uint64_t>(job.keys) + first), sources(at<uint32_t>(job.sources) + first) {}

    __device__ block_entry get(uint64_t index) const { return {keys[index], sources[index]}; }

    __device__ void set(uint64_t index, block_entry entry) const {
        keys[index] = entry.key;
        sources[index] = entry.source;
    }

    __device__ void swap(uint64_t a, uint64_t b) const {
        block_entry kept = get(a);
        set(a, get(b));
        set(b, kept);
    }
};

KERNEL(blocks_pivot, blocks) {
    EACH_INDEX (i, job.capacity) {
        block_range range = at<block_range>(job.ranges)[i];
        if (i != range.begin || !is_split(job, range)) continue;
        block_list list(job, i);
        uint64_t count = range.end - range.begin, second = 1, middle = count / 2, last = count - 1;
        uint64_t a = list.keys[second], b = list.keys[middle], c = list.keys[last];
        list.swap(0, a < b ? (b < c ? middle : a < c ? last : second) : (a < c ? second : b < c ? last : middle));
    }
}

/* The high half counts where the left cursor stops, and the low half where the right one does. */
KERNEL(blocks_mark, blocks) {
    const uint64_t *keys = at<uint64_t>(job.keys);
    EACH_INDEX (i, job.capacity) {
        block_range range = at<block_range>(job.ranges)[i];
        bool takes_part = i != range.begin && is_split(job, range);
        at<uint64_t>(job.marks)[i] =
            takes_part ? both_halves(keys[i] >= keys[range.begin], keys[i] <= keys[range.begin]) : 0;
    }
}

KERNEL(blocks_split, blocks) {
    const uint64_t *totals = at<uint64_t>(job.totals);
    EACH_INDEX (i, job.capacity) {
        block_range &range = at<block_range>(job.ranges)[i];
        if (!is_split(job, range)) continue;
        uint64_t first = totals[range.begin], last = totals[range.end - 1];
        auto left_stops_up_to = [=](uint64_t k) { return high_half(totals[k]) - high_half(first); };
        auto right_stops_after = [=](uint64_t k) { return low_half(last) - low_half(totals[k]); };
        uint32_t cut = (uint32_t)first_where(range.begin, range.end,
                                             [=](uint64_t k) { return left_stops_up_to(k) > right_stops_after(k); });
        if (i < cut && high_half(at<uint64_t>(job.marks)[i])) {
            uint32_t number = left_stops_up_to(i);
            block_list(job, 0).swap(
                i, first_where(i, range.end, [=](uint64_t k) { return right_stops_after(k) < number; }));
        }
        (i < cut ? range.end : range.begin) = cut;
    }
}

FUNCTION void refill_heap(const block_list &heap, uint64_t size, uint64_t top, block_entry item) {
    uint64_t hole = top;
    for (uint64_t child; (child = 2 * hole + 1) < size; hole = child) {
        if (child + 1 < size && heap.keys[child + 1] >= heap.keys[child]) child++;
        heap.set(hole, heap.get(child));
    }
    for (; hole > top && heap.keys[(hole - 1) / 2] < item.key; hole = (hole - 1) / 2)
        heap.set(hole, heap.get((hole - 1) / 2));
    heap.set(hole, item);
}

/* For a range that is still long when the budget is spent. */
KERNEL(blocks_heap_sort, blocks) {
    EACH_INDEX (i, job.capacity) {
        block_range range = at<block_range>(job.ranges)[i];
        if (i != range.begin || !is_long(range)) continue;
        block_list heap(job, i);
        uint64_t size = range.end - range.begin;
        for (uint64_t top = size / 2; top--;) refill_heap(heap, size, top, heap.get(top));
        while (--size) {
            block_entry last = heap.get(size);
            heap.set(size, heap.get(0));
            refill_heap(heap, size, 0, last);
        }
    }
}
