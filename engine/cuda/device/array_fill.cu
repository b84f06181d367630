/* Fills through a view. The lists are checked and read into scratch first, and the filling reads only that. */
#include "engine/cuda/device/common.cuh"

KERNEL(read_list, list) {
    int32_t *entries = at<int32_t>(job.entries);
    EACH_INDEX (i, job.count) {
        int32_t index = at<int32_t>(job.list)[i];
        if ((uint32_t)index >= job.extent)
            return halt(job.site, WRP_FAULT_LIST_INDEX, (int64_t)job.axis, (int64_t)i, index, (int64_t)job.extent);
        if (entries) entries[job.marks ? (uint64_t)index : i] = index;
    }
}

/* The address of the element with this number in row-major order, or 0 if no list chose it. */
FUNCTION uint64_t element_address(const wrp_elements_job &job, uint64_t visit) {
    uint64_t address = address_of(job.dst);
    for (uint64_t which = job.rank; which--; visit /= job.axes[which].steps) {
        const wrp_stepped_axis &axis = job.axes[which];
        uint64_t step = visit % axis.steps;
        int32_t entry = axis.entries ? at<int32_t>(axis.entries)[step] : (int32_t)step;
        if (entry == WRP_UNCHOSEN_ENTRY) return 0;
        address += (uint64_t)entry * axis.stride;
    }
    return address;
}

FUNCTION const uint8_t *value_of(const wrp_elements_job &job) {
    return job.value ? at<uint8_t>(job.value) : job.inline_value;
}

template <class Unit> FUNCTION void store_units(const wrp_elements_job &job) {
    uint64_t units = job.value_size / sizeof(Unit);
    EACH_INDEX (i, job.visits * units) {
        Unit *element = at<Unit>(element_address(job, i / units));
        if (element) element[i % units] = reinterpret_cast<const Unit *>(value_of(job))[i % units];
    }
}

/* Threads that meet at a byte store the same value there. */
KERNEL(fill_elements, elements) {
    uint64_t low_bits = address_of(job.dst) | job.value_size;
    for (uint64_t which = 0; which < job.rank; which++) low_bits |= job.axes[which].stride;
    if (low_bits % sizeof(uint32_t) == 0)
        store_units<uint32_t>(job);
    else
        store_units<uint8_t>(job);
}

KERNEL(fill_in_order, elements) {
    EACH_INDEX (only, 1) {
        for (uint64_t visit = 0; visit < job.visits; visit++) {
            uint8_t *element = at<uint8_t>(element_address(job, visit));
            for (uint64_t byte = 0; byte < job.value_size; byte++) element[byte] = value_of(job)[byte];
        }
    }
}
