/* Scans, sums and inner products. Additions are made one at a time, in order, as Warp makes them. */
#include "engine/cpu/exec.h"
#include "engine/cpu/nan_order.h"

#define ADD_INTEGERS(a, b) ((a) + (b))

#define DEFINE_SCAN(name, type, add)                                                                \
    static void name(const wrp_scan_op *op, uint8_t *dst, const uint8_t *src) {                     \
        const uint64_t count = op->count, dst_stride = op->dst_stride, src_stride = op->src_stride; \
        const bool inclusive = op->inclusive;                                                       \
        type total = 0, value;                                                                      \
        for (uint64_t i = 0; i < count; i++) {                                                      \
            memcpy(&value, src + i * src_stride, sizeof value);                                     \
            type before = total;                                                                    \
            total = add(total, value);                                                              \
            value = inclusive ? total : before;                                                     \
            memcpy(dst + i * dst_stride, &value, sizeof value);                                     \
        }                                                                                           \
    }

DEFINE_SCAN(scan_i32, uint32_t, ADD_INTEGERS)
DEFINE_SCAN(scan_i64, uint64_t, ADD_INTEGERS)
DEFINE_SCAN(scan_f32, float, ADD_FLOATS)
DEFINE_SCAN(scan_f64, double, ADD_FLOATS)

wrp_status wrp_cpu_run_scan(const wrp_exec *exec, const wrp_scan_op *op, wrp_error *err) {
    static void (*const scans[])(const wrp_scan_op *, uint8_t *, const uint8_t *) = {
        [WRP_I32] = scan_i32, [WRP_I64] = scan_i64, [WRP_F32] = scan_f32, [WRP_F64] = scan_f64};
    (void)err;
    size_t width = wrp_type_size((wrp_type)op->type);
    for (uint64_t lane = 0; op->count && lane < op->lanes; lane++)
        scans[op->type](op, wrp_cpu_at(exec, op->dst) + lane * width, wrp_cpu_at(exec, op->src) + lane * width);
    return WRP_OK;
}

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

wrp_status wrp_cpu_run_reduce(const wrp_exec *exec, const wrp_reduce_op *op, wrp_error *err) {
    (void)err;
    uint8_t *out = wrp_cpu_at(exec, op->out);
    const uint8_t *a = wrp_cpu_at(exec, op->a);
    bool inner = op->kind == WRP_REDUCE_INNER;
    memset(out, 0, (inner ? 1 : op->lanes) * wrp_type_size((wrp_type)op->type));
    if (inner)
        (op->type == WRP_F32 ? inner_f32 : inner_f64)(*op, out, a, wrp_cpu_at(exec, op->b));
    else
        (op->type == WRP_F32 ? sum_f32 : sum_f64)(*op, out, a);
    return WRP_OK;
}
