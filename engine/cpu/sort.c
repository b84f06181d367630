/* Radix sort and segmented sort. A stable sort has one result, so only the scratch halves differ from Warp's. */
#include "engine/cpu/exec.h"

enum {
    FEW_PAIRS = 24,
    MANY_PAIRS = 4096,
    NARROW_DIGIT = 8,
    WIDE_DIGIT = 11
};

#define SPECIALISED static inline __attribute__((always_inline))

typedef struct pairs {
    uint8_t *keys, *values;
} pairs;

typedef struct sort_job {
    pairs data, spare;
    uint64_t count, low_bit, high_bit;
    wrp_type type;
} sort_job;

/* How a key becomes an unsigned number of the same order. */
typedef struct ranking {
    uint64_t always_flipped, flipped_if_negative;
} ranking;

SPECIALISED uint64_t load(const uint8_t *array, uint64_t index, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, array + index * size, size);
    return bits;
}

SPECIALISED void store(uint8_t *array, uint64_t index, size_t size, uint64_t bits) {
    memcpy(array + index * size, &bits, size);
}

SPECIALISED uint64_t digit_of(uint64_t key, size_t key_size, ranking rank, uint64_t shift, uint64_t mask) {
    uint64_t negative = -(key >> (8 * key_size - 1));
    return (key ^ (rank.always_flipped | (negative & rank.flipped_if_negative))) >> shift & mask;
}

SPECIALISED void insertion_sort(sort_job job, ranking rank, size_t key_size, size_t value_size) {
    uint64_t mask = UINT64_MAX >> (64 - (job.high_bit - job.low_bit));
    for (uint64_t next = 1; next < job.count; next++) {
        uint64_t key = load(job.data.keys, next, key_size), value = load(job.data.values, next, value_size), at = next;
        uint64_t wanted = digit_of(key, key_size, rank, job.low_bit, mask);
        for (; at && digit_of(load(job.data.keys, at - 1, key_size), key_size, rank, job.low_bit, mask) > wanted;
             at--) {
            store(job.data.keys, at, key_size, load(job.data.keys, at - 1, key_size));
            store(job.data.values, at, value_size, load(job.data.values, at - 1, value_size));
        }
        store(job.data.keys, at, key_size, key);
        store(job.data.values, at, value_size, value);
    }
}

SPECIALISED void radix_sort(sort_job job, ranking rank, size_t key_size, size_t value_size) {
    uint32_t next_of[1 << WIDE_DIGIT];
    uint64_t digit_bits = job.count < MANY_PAIRS ? NARROW_DIGIT : WIDE_DIGIT;
    pairs from = job.data, to = job.spare;
    for (uint64_t shift = job.low_bit; shift < job.high_bit; shift += digit_bits) {
        uint64_t mask = (UINT64_C(1) << WRP_MIN(digit_bits, job.high_bit - shift)) - 1;
        memset(next_of, 0, (mask + 1) * sizeof *next_of);
        for (uint64_t i = 0; i < job.count; i++)
            next_of[digit_of(load(from.keys, i, key_size), key_size, rank, shift, mask)]++;
        if (next_of[digit_of(load(from.keys, 0, key_size), key_size, rank, shift, mask)] == job.count) continue;
        for (uint32_t digit = 0, before = 0; digit <= mask; digit++) {
            before += next_of[digit];
            next_of[digit] = before - next_of[digit];
        }
        for (uint64_t i = 0; i < job.count; i++) {
            uint64_t key = load(from.keys, i, key_size), value = load(from.values, i, value_size);
            uint32_t at = next_of[digit_of(key, key_size, rank, shift, mask)]++;
            store(to.keys, at, key_size, key);
            store(to.values, at, value_size, value);
        }
        pairs filled = to;
        to = from;
        from = filled;
    }
    if (from.keys == job.data.keys) return;
    memcpy(job.data.keys, from.keys, job.count * key_size);
    memcpy(job.data.values, from.values, job.count * value_size);
}

SPECIALISED void sort_sized(sort_job job, size_t key_size, size_t value_size) {
    bool is_float = job.type == WRP_F32 || job.type == WRP_F64,
         is_unsigned = job.type == WRP_U32 || job.type == WRP_U64;
    ranking rank = {is_unsigned ? 0 : UINT64_C(1) << (8 * key_size - 1), is_float ? UINT64_MAX : 0};
    if (job.count <= FEW_PAIRS)
        insertion_sort(job, rank, key_size, value_size);
    else
        radix_sort(job, rank, key_size, value_size);
}

/* Sorts `count` pairs from `first` on, in arrays whose halves have `half` entries each. */
static void sort_range(pairs arrays, uint64_t half, uint64_t first, sort_job job, size_t value_size) {
    size_t key_size = wrp_type_size(job.type);
    job.data = (pairs){arrays.keys + first * key_size, arrays.values + first * value_size};
    job.spare = (pairs){job.data.keys + half * key_size, job.data.values + half * value_size};
    if (key_size == 4 && value_size == 4) sort_sized(job, 4, 4);
    if (key_size == 4 && value_size == 8) sort_sized(job, 4, 8);
    if (key_size == 8 && value_size == 4) sort_sized(job, 8, 4);
    if (key_size == 8 && value_size == 8) sort_sized(job, 8, 8);
}

/* Moving a value must not change a key that was already counted. Rebinding can bring that about, so it is seen to here.
 */
static wrp_status check_apart(pairs arrays, uint64_t half, size_t key_size, size_t value_size, wrp_error *err) {
    if ((arrays.keys == arrays.values && key_size == value_size) ||
        !wrp_overlap((uintptr_t)arrays.keys, 2 * half * key_size, (uintptr_t)arrays.values, 2 * half * value_size))
        return WRP_OK;
    return WRP_FAIL(err, WRP_RUN_FAILED, "keys and values overlap");
}

wrp_status wrp_cpu_run_radix_sort(const wrp_exec *exec, const wrp_radix_sort_op *op, wrp_error *err) {
    pairs arrays = {wrp_cpu_at(exec, op->keys), wrp_cpu_at(exec, op->values)};
    sort_job job = {.count = op->count, .low_bit = op->low_bit, .high_bit = op->high_bit, .type = (wrp_type)op->type};
    if (!op->count || op->low_bit == op->high_bit) return WRP_OK;
    WRP_TRY(check_apart(arrays, op->count, wrp_type_size(job.type), op->value_size, err));
    sort_range(arrays, op->count, 0, job, op->value_size);
    return WRP_OK;
}

wrp_status wrp_cpu_run_segmented_sort(const wrp_exec *exec, const wrp_segmented_sort_op *op, wrp_error *err) {
    pairs arrays = {wrp_cpu_at(exec, op->keys), wrp_cpu_at(exec, op->values)};
    /* The bounds are copied, so that they stay as checked even if they share memory with what is sorted. */
    int32_t(*segments)[2] = exec->scratch;
    WRP_TRY(check_apart(arrays, op->count, 4, 4, err));
    for (int64_t s = 0; s < (int64_t)op->segment_count; s++) {
        int32_t start = segments[s][0] = wrp_get_i32(wrp_cpu_at(exec, op->starts), s);
        int32_t end = segments[s][1] = wrp_get_i32(wrp_cpu_at(exec, op->ends), s);
        if (op->strict && end < start)
            return WRP_FAIL(err, WRP_RUN_FAILED, "segment %" PRId64 " runs backwards, from %" PRId32 " to %" PRId32, s,
                            start, end);
        if ((op->strict || start < end) && (start < 0 || end > (int64_t)op->count))
            return WRP_FAIL(err, WRP_RUN_FAILED,
                            "segment %" PRId64 " runs from %" PRId32 " to %" PRId32 ", outside 0 to %" PRIu64, s, start,
                            end, op->count);
    }
    for (uint64_t s = 0; s < op->segment_count; s++) {
        if (segments[s][0] >= segments[s][1]) continue;
        sort_job job = {
            .count = (uint64_t)(segments[s][1] - segments[s][0]), .high_bit = 32, .type = (wrp_type)op->type};
        sort_range(arrays, op->count, (uint64_t)segments[s][0], job, 4);
    }
    return WRP_OK;
}
