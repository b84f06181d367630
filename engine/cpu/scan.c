/* Running totals. Floats are added one at a time, in order, as Warp adds them. */
#include "engine/cpu/exec.h"
#include "engine/cpu/nan_order.h"

#define ADD_INTEGERS(a, b) ((a) + (b))

#define DEFINE_SCAN(name, type, add)                                                                \
    static void name(const wrp_scan_op *op, uint8_t *dst, const uint8_t *src) {                     \
        const uint64_t count = op->count, dst_stride = op->dst_stride, src_stride = op->src_stride; \
        const bool inclusive = op->inclusive;                                                       \
        type total = 0, value;                                                                      \
        for (uint64_t i = 0; inclusive && i < count; i++) {                                         \
            memcpy(&value, src + i * src_stride, sizeof value);                                     \
            total = add(total, value);                                                              \
            memcpy(dst + i * dst_stride, &total, sizeof total);                                     \
        }                                                                                           \
        for (uint64_t i = 0; !inclusive && i < count; i++) {                                        \
            memcpy(&value, src + i * src_stride, sizeof value);                                     \
            memcpy(dst + i * dst_stride, &total, sizeof total);                                     \
            total = add(total, value);                                                              \
        }                                                                                           \
    }

DEFINE_SCAN(scan_i32, uint32_t, ADD_INTEGERS)
DEFINE_SCAN(scan_i64, uint64_t, ADD_INTEGERS)
DEFINE_SCAN(scan_f32, float, ADD_FLOATS)
DEFINE_SCAN(scan_f64, double, ADD_FLOATS)

static bool fits_vectors(const wrp_scan_op *op, const uint8_t *dst, const uint8_t *src) {
    return op->type == WRP_I32 && op->lanes == 1 && op->dst_stride == sizeof(int32_t) &&
           op->src_stride == sizeof(int32_t) && (dst == src || wrp_are_apart(dst, src, op->count * sizeof(int32_t)));
}

wrp_status wrp_cpu_run_scan(const wrp_exec *exec, const wrp_scan_op *op, wrp_error *err) {
    static void (*const scans[])(const wrp_scan_op *, uint8_t *, const uint8_t *) = {
        [WRP_I32] = scan_i32, [WRP_I64] = scan_i64, [WRP_F32] = scan_f32, [WRP_F64] = scan_f64};
    (void)err;
    size_t width = wrp_type_size((wrp_type)op->type);
    uint8_t *dst = wrp_cpu_at(exec, op->dst);
    const uint8_t *src = wrp_cpu_at(exec, op->src);
    if (fits_vectors(op, dst, src))
        exec->vectors->scan(dst, src, op->count, op->inclusive);
    else
        for (uint64_t lane = 0; op->count && lane < op->lanes; lane++)
            scans[op->type](op, dst + lane * width, src + lane * width);
    return WRP_OK;
}
