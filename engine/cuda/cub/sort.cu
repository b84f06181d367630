#include "engine/cuda/cub/algorithms.cuh"

#include <cub/device/device_radix_sort.cuh>

/* Not the DoubleBuffer form, in which the host picks the side that holds the result. */
template <class Key> static cudaError_t sort_as(const request &asked) {
    return cub::DeviceRadixSort::SortPairs(asked.scratch, asked.scratch_size, asked.input<Key>(0), asked.output<Key>(0),
                                           asked.input<uint32_t>(1), asked.output<uint32_t>(1),
                                           static_cast<uint32_t>(asked.count), 0, asked.bits, asked.stream);
}

cudaError_t sort(const request &asked) {
    return asked.type == WRP_U32 ? sort_as<uint32_t>(asked) : sort_as<uint64_t>(asked);
}
