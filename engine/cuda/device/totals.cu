/* Scans, sums and run lengths: the kernels before and after CUB.
 *
 * Where operands overlap, the result depends on the order of every step, so one thread takes them in the CPU's order.
 * That is decided here, since rebinding can change it. */
#include "engine/cuda/device/common.cuh"

// NOLINTBEGIN(bugprone-macro-parentheses): a template
#define BY_FLOAT_TYPE(function) (job.type == WRP_F32 ? function<float>(job) : function<double>(job))
#define BY_TYPE(function)                            \
    (job.type == WRP_I32   ? function<uint32_t>(job) \
     : job.type == WRP_I64 ? function<uint64_t>(job) \
                           : BY_FLOAT_TYPE(function))
// NOLINTEND(bugprone-macro-parentheses)

template <class T> struct lanes_of {
    uint64_t start, stride;

    __device__ explicit lanes_of(wrp_series series) : start(address_of(series.start)), stride(series.stride) {}
    __device__ T &operator()(uint64_t element, uint64_t lane) const { return at<T>(start + element * stride)[lane]; }
    __device__ uint64_t size(uint64_t count, uint64_t lanes) const { return (count - 1) * stride + lanes * sizeof(T); }
};

/* A total starts at +0, so a leading -0 must not come through CUB as it is. */
template <class T> FUNCTION T from_zero(T term) {
    return T(0) + term;
}

template <class T> FUNCTION void gather_scan(const wrp_scan_job &job) {
    lanes_of<T> src(job.src);
    EACH_INDEX (i, job.count)
        for (uint64_t lane = 0; lane < job.lanes; lane++)
            at<T>(job.terms + lane * job.pitch)[i] = from_zero(src(i, lane));
}

KERNEL(scan_gather, scan) {
    BY_TYPE(gather_scan);
}

template <class T> FUNCTION bool is_tangled(const wrp_scan_job &job, lanes_of<T> dst, lanes_of<T> src) {
    uint64_t element_size = job.lanes * sizeof(T);
    if (dst.stride < element_size) return true;
    if (!overlap(dst.start, dst.size(job.count, job.lanes), src.start, src.size(job.count, job.lanes))) return false;
    if (dst.stride != src.stride) return true;
    /* In place, or two fields of the same records. */
    uint64_t distance = dst.start < src.start ? src.start - dst.start : dst.start - src.start;
    return distance && (distance % dst.stride < element_size || distance % dst.stride > dst.stride - element_size);
}

template <class T> FUNCTION void scan_lane(const wrp_scan_job &job, lanes_of<T> dst, lanes_of<T> src, uint64_t lane) {
    T total = 0;
    for (uint64_t i = 0; i < job.count; i++) {
        T before = total;
        total = total + src(i, lane);
        dst(i, lane) = with_one_nan(job.inclusive ? total : before);
    }
}

template <class T> FUNCTION void finish_scan(const wrp_scan_job &job) {
    lanes_of<T> dst(job.dst), src(job.src);
    if (is_tangled(job, dst, src)) {
        for (uint64_t lane = 0; thread_number() == 0 && lane < job.lanes; lane++) scan_lane(job, dst, src, lane);
    } else if (!job.totals) {
        EACH_INDEX (lane, job.lanes) scan_lane(job, dst, src, lane);
    } else {
        EACH_INDEX (i, job.count) {
            for (uint64_t lane = 0; lane < job.lanes; lane++) {
                const T *totals = at<T>(job.totals + lane * job.pitch);
                dst(i, lane) = with_one_nan(job.inclusive ? totals[i] : i ? totals[i - 1] : T(0));
            }
        }
    }
}

KERNEL(scan_finish, scan) {
    BY_TYPE(finish_scan);
}

template <class T> FUNCTION void gather_reduce(const wrp_reduce_job &job) {
    lanes_of<T> a(job.a), b(job.b);
    EACH_INDEX (i, job.count) {
        for (uint64_t lane = 0; lane < job.lanes; lane++) {
            if (job.inner)
                at<T>(job.terms)[i * job.lanes + lane] = from_zero(a(i, lane) * b(i, lane));
            else
                at<T>(job.terms + lane * job.pitch)[i] = from_zero(a(i, lane));
        }
    }
}

KERNEL(reduce_gather, reduce) {
    BY_FLOAT_TYPE(gather_reduce);
}

/* The output is the accumulator. */
template <class T> FUNCTION void reduce_in_order(const wrp_reduce_job &job, T *out, lanes_of<T> a, lanes_of<T> b) {
    for (uint64_t lane = 0; lane < (job.inner ? 1 : job.lanes); lane++) out[lane] = 0;
    for (uint64_t i = 0; i < job.count; i++) {
        for (uint64_t lane = 0; lane < job.lanes; lane++) {
            if (job.inner)
                *out = with_one_nan(*out + a(i, lane) * b(i, lane));
            else
                out[lane] = with_one_nan(out[lane] + a(i, lane));
        }
    }
}

template <class T> FUNCTION void finish_reduce(const wrp_reduce_job &job) {
    lanes_of<T> a(job.a), b(job.b);
    uint64_t out = address_of(job.out), results = job.inner ? 1 : job.lanes;
    bool tangled = overlap(out, results * sizeof(T), a.start, a.size(job.count, job.lanes)) ||
                   (job.inner && overlap(out, sizeof(T), b.start, b.size(job.count, job.lanes)));
    if (tangled || (job.inner && !job.totals)) {
        if (thread_number() == 0) reduce_in_order(job, at<T>(out), a, b);
        return;
    }
    EACH_INDEX (lane, results) {
        T total = job.totals ? *at<T>(job.totals + lane * WRP_SCRATCH_ALIGNMENT) : T(0);
        for (uint64_t i = 0; !job.totals && i < job.count; i++) total = total + a(i, lane);
        at<T>(out)[lane] = with_one_nan(total);
    }
}

KERNEL(reduce_finish, reduce) {
    BY_FLOAT_TYPE(finish_reduce);
}

FUNCTION void store_run(const wrp_runs_job &job, uint64_t run) {
    at<uint32_t>(job.run_values)[run] = at<uint32_t>(job.found_values)[run];
    at<uint32_t>(job.run_lengths)[run] = at<uint32_t>(job.found_lengths)[run];
}

/* Entries past the last run keep their contents. */
KERNEL(runs_finish, runs) {
    uint64_t found = *at<uint32_t>(job.found_count), size = found * sizeof(uint32_t);
    uint64_t values = address_of(job.run_values), lengths = address_of(job.run_lengths),
             count = address_of(job.run_count);
    bool tangled = overlap(values, size, lengths, size) || overlap(values, size, count, sizeof(uint32_t)) ||
                   overlap(lengths, size, count, sizeof(uint32_t));
    EACH_INDEX (run, tangled ? 0 : found) store_run(job, run);
    if (thread_number() != 0) return;
    for (uint64_t run = 0; tangled && run < found; run++) store_run(job, run);
    *at<uint32_t>(count) = (uint32_t)found;
}
