#include "engine/cuda/cub/algorithms.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_scan.cuh>

template <class T> static cudaError_t scan_as(const request &asked) {
    return cub::DeviceScan::InclusiveSum(asked.scratch, asked.scratch_size, asked.input<T>(0), asked.output<T>(0),
                                         asked.count, asked.stream);
}

cudaError_t scan(const request &asked) {
    if (asked.type == WRP_U32) return scan_as<uint32_t>(asked);
    if (asked.type == WRP_U64) return scan_as<uint64_t>(asked);
    return asked.type == WRP_F32 ? scan_as<float>(asked) : scan_as<double>(asked);
}

template <class T> static cudaError_t sum_as(const request &asked) {
    return cub::DeviceReduce::Sum(asked.scratch, asked.scratch_size, asked.input<T>(0), asked.output<T>(0), asked.count,
                                  asked.stream);
}

cudaError_t sum(const request &asked) {
    return asked.type == WRP_F32 ? sum_as<float>(asked) : sum_as<double>(asked);
}

cudaError_t runs(const request &asked) {
    return cub::DeviceRunLengthEncode::Encode(asked.scratch, asked.scratch_size, asked.input<uint32_t>(0),
                                              asked.output<uint32_t>(0), asked.output<int32_t>(1),
                                              asked.output<int32_t>(2), static_cast<int>(asked.count), asked.stream);
}
