/* Fills and copies through views. The lists are checked and read into scratch first, and the rest reads only that. */
#include "engine/cuda/device/common.cuh"

KERNEL(read_list, list) {
    int32_t *entries = at<int32_t>(job.entries);
    EACH_INDEX (i, job.count) {
        int32_t index = at<int32_t>(job.list)[i];
        if ((uint32_t)index >= job.extent)
            return halt(job.site, (wrp_fault)job.fault, (int64_t)job.axis, (int64_t)i, index, (int64_t)job.extent);
        if (entries) entries[job.marks ? (uint64_t)index : i] = index;
    }
}

/* The address of the element with this number in row-major order, or 0 if no list chose it. */
FUNCTION uint64_t element_address(wrp_place origin, const wrp_stepped_axis *axes, uint64_t rank, uint64_t visit) {
    uint64_t address = address_of(origin);
    for (uint64_t which = rank; which--; visit /= axes[which].steps) {
        const wrp_stepped_axis &axis = axes[which];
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
        Unit *element = at<Unit>(element_address(job.dst, job.axes, job.rank, i / units));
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
            uint8_t *element = at<uint8_t>(element_address(job.dst, job.axes, job.rank, visit));
            for (uint64_t byte = 0; byte < job.value_size; byte++) element[byte] = value_of(job)[byte];
        }
    }
}

KERNEL(claim_entries, claims) {
    EACH_INDEX (place, job.count) atomicMax(&at<int32_t>(job.claims)[at<int32_t>(job.dst_list)[place]], (int32_t)place);
}

FUNCTION int32_t entry_at(wrp_place list, int32_t place) {
    return place != WRP_UNCHOSEN_ENTRY && address_of(list) ? at<int32_t>(list)[place] : place;
}

KERNEL(pair_entries, claims) {
    const int32_t *claims = at<int32_t>(job.claims);
    EACH_INDEX (step, job.steps) {
        /* Where all entries are in one place, the last one wins. */
        int32_t place = job.marks ? claims[step] : (int32_t)(job.count - job.steps + step);
        if (job.claims && !job.marks && claims[entry_at(job.dst_list, place)] != place) place = WRP_UNCHOSEN_ENTRY;
        at<int32_t>(job.dst_entries)[step] = entry_at(job.dst_list, place);
        at<int32_t>(job.src_entries)[step] = entry_at(job.src_list, place);
    }
}

template <class Unit> FUNCTION void copy_unit(const wrp_transfer_job &job, uint64_t visit, uint64_t unit) {
    Unit *dst = at<Unit>(element_address(job.dst, job.dst_axes, job.rank, visit));
    const Unit *src = at<Unit>(element_address(job.src, job.src_axes, job.rank, visit));
    if (dst && src) dst[unit] = src[unit];
}

template <class Unit> FUNCTION void copy_in_units(const wrp_transfer_job &job) {
    uint64_t units = job.element_size / sizeof(Unit);
    EACH_INDEX (i, job.visits * units) copy_unit<Unit>(job, i / units, i % units);
}

/* No two threads meet at a byte of dst, and the source lies apart from it. */
KERNEL(copy_elements, transfer) {
    uint64_t low_bits = address_of(job.dst) | address_of(job.src) | job.element_size;
    for (uint64_t which = 0; which < job.rank; which++)
        low_bits |= job.dst_axes[which].stride | job.src_axes[which].stride;
    if (low_bits % sizeof(uint32_t) == 0)
        copy_in_units<uint32_t>(job);
    else
        copy_in_units<uint8_t>(job);
}

KERNEL(copy_in_order, transfer) {
    EACH_INDEX (only, 1)
        for (uint64_t visit = 0; visit < job.visits; visit++)
            for (uint64_t byte = 0; byte < job.element_size; byte++) copy_unit<uint8_t>(job, visit, byte);
}
