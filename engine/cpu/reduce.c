/* Sums and inner products. Additions are made one at a time, in order, as Warp makes them. */
#include "engine/cpu/exec.h"
#include "engine/cpu/nan_order.h"

enum {
    LANES_AT_ONCE = 4
};

/* Of two NaNs, Warp keeps whichever its compiler happened to put first. These say where that is the new term. */
static bool newest_nan_wins_sum(const wrp_reduce_op *op, uint64_t lane_offset) {
    if (op->type == WRP_F32 && op->lanes > 4)
        return op->lanes % 4 >= 2 && lane_offset / sizeof(float) - op->lanes / 4 * 4 < 2;
    return op->lanes == 4 && (op->type == WRP_F32 || lane_offset >= 2 * sizeof(double));
}

static bool newest_nan_wins_inner(const wrp_reduce_op *op) {
    return op->lanes <= 4;
}

static bool right_nan_wins_product(const wrp_reduce_op *op, uint64_t lane_offset) {
    return (op->lanes == 3 || op->lanes == 4) && lane_offset == 0;
}

/* Each total is stored at every step, since an input that overlaps the output reads it from there. */
#define DEFINE_REDUCE(suffix, type)                                                                            \
    static type load_##suffix(const uint8_t *at) {                                                             \
        type value;                                                                                            \
        memcpy(&value, at, sizeof value);                                                                      \
        return value;                                                                                          \
    }                                                                                                          \
    static void sum_##suffix(wrp_reduce_op op, uint8_t *out, const uint8_t *a) {                               \
        type total = 0;                                                                                        \
        for (uint64_t i = 0; i < op.count; i++) {                                                              \
            for (uint64_t at = 0; at < op.lanes * sizeof(type); at += sizeof(type)) {                          \
                if (op.lanes > 1) total = load_##suffix(out + at);                                             \
                type term = load_##suffix(a + i * op.a_stride + at);                                           \
                total = newest_nan_wins_sum(&op, at) ? ADD_FLOATS(term, total) : ADD_FLOATS(total, term);      \
                memcpy(out + at, &total, sizeof total);                                                        \
            }                                                                                                  \
        }                                                                                                      \
    }                                                                                                          \
    static void inner_##suffix(wrp_reduce_op op, uint8_t *out, const uint8_t *a, const uint8_t *b) {           \
        type total = 0;                                                                                        \
        for (uint64_t i = 0; i < op.count; i++) {                                                              \
            for (uint64_t at = 0; at < op.lanes * sizeof(type); at += sizeof(type)) {                          \
                type left = load_##suffix(a + i * op.a_stride + at);                                           \
                type right = load_##suffix(b + i * op.b_stride + at);                                          \
                type product =                                                                                 \
                    right_nan_wins_product(&op, at) ? FIRST_WINS(right, *, left) : FIRST_WINS(left, *, right); \
                total = newest_nan_wins_inner(&op) ? ADD_FLOATS(product, total) : ADD_FLOATS(total, product);  \
                memcpy(out, &total, sizeof total);                                                             \
            }                                                                                                  \
        }                                                                                                      \
    }

DEFINE_REDUCE(f32, float)
DEFINE_REDUCE(f64, double)

/* The same additions with the totals in registers. They are false if a total is NaN, whose bits they leave to chance.
 */
#define DEFINE_QUICK_REDUCE(suffix, type)                                                                         \
    static inline __attribute__((always_inline)) bool sum_lanes_##suffix(const wrp_reduce_op *op, uint8_t *out,   \
                                                                         const uint8_t *a, size_t lanes) {        \
        type first = 0, second = 0, third = 0, fourth = 0;                                                        \
        for (uint64_t i = 0; i < op->count; i++) {                                                                \
            const uint8_t *element = a + i * op->a_stride;                                                        \
            first += load_##suffix(element);                                                                      \
            if (lanes > 1) second += load_##suffix(element + sizeof(type));                                       \
            if (lanes > 2) third += load_##suffix(element + 2 * sizeof(type));                                    \
            if (lanes > 3) fourth += load_##suffix(element + 3 * sizeof(type));                                   \
        }                                                                                                         \
        const type totals[LANES_AT_ONCE] = {first, second, third, fourth};                                        \
        memcpy(out, totals, lanes * sizeof(type));                                                                \
        return !__builtin_isunordered(first, second) && !__builtin_isunordered(third, fourth);                    \
    }                                                                                                             \
    static bool quick_sum_##suffix(const wrp_reduce_op *op, uint8_t *out, const uint8_t *a) {                     \
        bool are_numbers = true;                                                                                  \
        for (uint64_t first = 0; are_numbers && first < op->lanes; first += LANES_AT_ONCE) {                      \
            uint64_t at = first * sizeof(type), left = op->lanes - first;                                         \
            are_numbers = left == 1   ? sum_lanes_##suffix(op, out + at, a + at, 1)                               \
                          : left == 2 ? sum_lanes_##suffix(op, out + at, a + at, 2)                               \
                          : left == 3 ? sum_lanes_##suffix(op, out + at, a + at, 3)                               \
                                      : sum_lanes_##suffix(op, out + at, a + at, LANES_AT_ONCE);                  \
        }                                                                                                         \
        return are_numbers;                                                                                       \
    }                                                                                                             \
    static bool quick_inner_##suffix(const wrp_reduce_op *op, uint8_t *out, const uint8_t *a, const uint8_t *b) { \
        type total = 0;                                                                                           \
        for (uint64_t i = 0; op->lanes == 1 && i < op->count; i++)                                                \
            total += load_##suffix(a + i * op->a_stride) * load_##suffix(b + i * op->b_stride);                   \
        for (uint64_t i = 0; op->lanes > 1 && i < op->count; i++)                                                 \
            for (uint64_t at = 0; at < op->lanes * sizeof(type); at += sizeof(type))                              \
                total += load_##suffix(a + i * op->a_stride + at) * load_##suffix(b + i * op->b_stride + at);     \
        memcpy(out, &total, sizeof total);                                                                        \
        return !__builtin_isnan(total);                                                                           \
    }

DEFINE_QUICK_REDUCE(f32, float)
DEFINE_QUICK_REDUCE(f64, double)

static bool is_apart(const wrp_reduce_op *op, wrp_bytes out, const uint8_t *input, uint64_t stride) {
    uint64_t size = (op->count - 1) * stride + op->lanes * wrp_type_size((wrp_type)op->type);
    return !wrp_overlap((uintptr_t)out.data, out.size, (uintptr_t)input, size);
}

wrp_status wrp_cpu_run_reduce(const wrp_exec *exec, const wrp_reduce_op *op, wrp_error *err) {
    (void)err;
    bool inner = op->kind == WRP_REDUCE_INNER, is_single = op->type == WRP_F32;
    uint8_t *out = wrp_cpu_at(exec, op->out);
    const uint8_t *a = wrp_cpu_at(exec, op->a), *b = wrp_cpu_at(exec, op->b);
    wrp_bytes result = {out, (inner ? 1 : op->lanes) * wrp_type_size((wrp_type)op->type)};
    if (is_apart(op, result, a, op->a_stride)) {
        if (!inner && (is_single ? quick_sum_f32 : quick_sum_f64)(op, out, a)) return WRP_OK;
        if (inner && is_apart(op, result, b, op->b_stride) &&
            (is_single ? quick_inner_f32 : quick_inner_f64)(op, out, a, b))
            return WRP_OK;
    }
    memset(out, 0, result.size);
    if (inner)
        (is_single ? inner_f32 : inner_f64)(*op, out, a, b);
    else
        (is_single ? sum_f32 : sum_f64)(*op, out, a);
    return WRP_OK;
}
