/* Scans, sums, inner products and run lengths. */
#include "oracle/reference/numbers.h"
#include "oracle/reference/slack.h"
#include "oracle/support/isolate.h"

#include <math.h>
#include <string.h>

static uint8_t *lane_at(const model *m, const wrp_view *view, int64_t element, uint32_t lane) {
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis >= 0; element /= view->shape[axis--])
        offset += element % view->shape[axis] * view->strides[axis];
    return model_at(m, view) + offset + lane * width_of(view->type);
}

static bool is_float(wrp_type type) {
    return type == WRP_F32 || type == WRP_F64;
}

static double real(wrp_type type, number value) {
    return type == WRP_F32 ? value.f32 : value.f64;
}

static void require_alike(const wrp_view *a, const wrp_view *b) {
    if (a->type != b->type || a->lanes != b->lanes || model_length(a) != model_length(b))
        bad_workload("the two arrays of a scan or inner product differ in type, lanes or length");
}

wrp_status model_scan(model *m, const wrp_scan_desc *call) {
    wrp_type type = call->src.type;
    int64_t count = model_length(&call->src);
    bool inclusive = call->flags & WRP_SCAN_INCLUSIVE;
    require_alike(&call->dst, &call->src);
    for (uint32_t lane = 0; lane < call->src.lanes; lane++) {
        number total = {0};
        exact_total exact = {0};
        for (int64_t i = 0; i < count; i++) {
            number term = get(lane_at(m, &call->src, i, lane), type), next = combine(type, total, '+', term);
            uint8_t *result = lane_at(m, &call->dst, i, lane);
            put(result, type, inclusive ? next : total);
            if (inclusive) exact_total_add(&exact, real(type, term));
            if (is_float(type))
                model_give_slack(m, result, type, real(type, get(result, type)), &exact, (uint64_t)count);
            if (!inclusive) exact_total_add(&exact, real(type, term));
            total = next;
            m->work_done++;
        }
    }
    return WRP_OK;
}

wrp_status model_reduce(model *m, const wrp_reduce_desc *call) {
    wrp_type type = call->a.type;
    bool inner = call->b.rank != 0;
    uint32_t lanes = call->a.lanes;
    if (inner) require_alike(&call->a, &call->b);
    uint8_t *out = model_array(m, &call->out, inner ? 1 : lanes, "out");
    memset(out, 0, (inner ? 1 : lanes) * width_of(type));
    pool memory = {0};
    exact_total *exact = pool_take(&memory, lanes, sizeof *exact);
    for (int64_t i = 0; i < model_length(&call->a); i++) {
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint8_t *total = inner ? out : out + lane * width_of(type);
            number term = get(lane_at(m, &call->a, i, lane), type);
            /* The orders only decide between two NaNs; see design/operations.md. */
            if (inner) {
                number factor = get(lane_at(m, &call->b, i, lane), type);
                bool factor_first = lane == 0 && (lanes == 3 || lanes == 4);
                term = factor_first ? combine(type, factor, '*', term) : combine(type, term, '*', factor);
            }
            exact_total_add(&exact[inner ? 0 : lane], real(type, term));
            bool term_first = inner ? lanes <= 4 : lanes == 4 && (type == WRP_F32 || lane >= 2);
            uint32_t in_fours = lanes - lanes % 4;
            term_first |= !inner && type == WRP_F32 && in_fours && lanes >= in_fours + 2 &&
                          (lane == in_fours || lane == in_fours + 1);
            put(total, type,
                term_first ? combine(type, term, '+', get(total, type)) : combine(type, get(total, type), '+', term));
        }
    }
    for (uint32_t lane = 0; lane < (inner ? 1 : lanes); lane++) {
        const uint8_t *total = out + lane * width_of(type);
        model_give_slack(m, total, type, real(type, get(total, type)), &exact[lane], exact[lane].count);
    }
    pool_free(&memory);
    m->work_done++;
    return WRP_OK;
}

wrp_status model_runlength_encode(model *m, const wrp_runlength_encode_desc *call) {
    pool memory = {0};
    int64_t count = model_scalars(&call->input);
    const int32_t *input =
        pool_copy(&memory, model_array(m, &call->input, count, "input"), (size_t)count * sizeof *input);
    int32_t *values = model_array(m, &call->run_values, count, "run_values"),
            *lengths = model_array(m, &call->run_lengths, count, "run_lengths");
    int32_t runs = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i == 0 || input[i] != input[i - 1]) {
            values[runs] = input[i];
            lengths[runs++] = 0;
        }
        lengths[runs - 1]++;
    }
    *(int32_t *)model_array(m, &call->run_count, 1, "run_count") = runs;
    pool_free(&memory);
    m->work_done++;
    return WRP_OK;
}
