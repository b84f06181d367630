/* Copies and fills. As kernels they follow a slot, take any pattern and alignment, and are legal in any body. */
#include "engine/cuda/device/common.cuh"

struct alignas(WRP_WIDEST_ACCESS) widest {
    uint64_t halves[2];
};

/* The source starts over every `period` bytes. */
template <class Unit> FUNCTION void repeat_units(uint64_t dst, const uint8_t *src, uint64_t size, uint64_t period) {
    uint64_t units = size / sizeof(Unit), period_units = period / sizeof(Unit);
    EACH_INDEX (i, units)
        at<Unit>(dst)[i] = reinterpret_cast<const Unit *>(src)[i < period_units ? i : i % period_units];
    EACH_INDEX (i, size % sizeof(Unit)) {
        uint64_t byte = units * sizeof(Unit) + i;
        at<uint8_t>(dst)[byte] = src[byte % period];
    }
}

FUNCTION void repeat(uint64_t dst, const uint8_t *src, uint64_t size, uint64_t period) {
    uint64_t low_bits = dst | reinterpret_cast<uint64_t>(src) | (period < size ? period : 0);
    if (low_bits % sizeof(widest) == 0)
        repeat_units<widest>(dst, src, size, period);
    else if (low_bits % sizeof(uint32_t) == 0)
        repeat_units<uint32_t>(dst, src, size, period);
    else
        repeat_units<uint8_t>(dst, src, size, period);
}

KERNEL(copy, copy) {
    uint64_t dst = address_of(job.dst), src = address_of(job.src), distance = dst < src ? src - dst : dst - src;
    if (distance >= job.size) return repeat(dst, at<uint8_t>(src), job.size, job.size);
    /* A file, or rebinding, can make the spans overlap. A byte then depends only on those `distance` apart from it. */
    EACH_INDEX (first, distance) {
        for (uint64_t step = first; step < job.size; step += distance) {
            uint64_t byte = dst < src ? step : job.size - 1 - step;
            at<uint8_t>(dst)[byte] = at<uint8_t>(src)[byte];
        }
    }
}

KERNEL(fill, fill) {
    repeat(address_of(job.dst), job.pattern ? at<uint8_t>(job.pattern) : job.inline_pattern, job.size,
           job.pattern_size);
}
