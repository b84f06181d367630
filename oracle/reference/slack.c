#include "oracle/reference/slack.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    /* The engine promises the CPU's order for this many. */
    TERMS_IN_ORDER = 64,
    /* In CUB a term passes through the additions within its tile, and then at most one for each tile of over 256. */
    ADDITIONS_IN_A_TILE = 96,
    SMALLEST_TILE = 256
};

void exact_total_add(exact_total *total, double term) {
    total->sum += term;
    total->magnitudes += fabs(term);
    total->count++;
    total->has_fraction |= term != floor(term);
}

/* Each addition errs by at most half a unit in the last place of a partial sum, which is at most the magnitudes. */
static double slack_of(const exact_total *total, wrp_type type, double rounded) {
    long double unit = (type == WRP_F32 ? FLT_EPSILON : DBL_EPSILON) / 2;
    bool every_order_is_exact = !total->has_fraction && total->magnitudes * unit <= 1;
    if (every_order_is_exact || !isfinite(total->magnitudes) || !isfinite(rounded)) return 0;
    uint64_t depth = ADDITIONS_IN_A_TILE + total->count / SMALLEST_TILE;
    if (depth >= total->count) depth = total->count - 1;
    return (double)(fabsl(rounded - total->sum) + (long double)depth * unit * total->magnitudes);
}

void model_give_slack(model *m, const uint8_t *scalar, wrp_type type, double rounded, const exact_total *total,
                      uint64_t term_count) {
    size_t offset, block = model_block_at(m, scalar, &offset);
    const case_block *whole = &m->t->blocks.items[block];
    if (whole->type != type || (term_count <= TERMS_IN_ORDER && !m->slacks[block])) return;
    if (!m->slacks[block]) m->slacks[block] = pool_take(&m->memory, whole->size / whole->width, sizeof(model_total));
    m->slacks[block][offset / whole->width] =
        (model_total){rounded, term_count > TERMS_IN_ORDER ? slack_of(total, type, rounded) : 0};
}

const double *model_slack(model *m, pool *memory, size_t block, const char **reason) {
    const case_block *whole = &m->t->blocks.items[block];
    const case_tolerance *stated = &whole->gpu_tolerance;
    *reason = stated->reason ? stated->reason : "a long scan or sum adds in another order, within its rounding bound";
    if (!stated->reason && !m->slacks[block]) return NULL;
    double *slack = pool_take(memory, whole->size / whole->width, sizeof *slack);
    for (size_t i = 0; i < whole->size / whole->width; i++) {
        const void *scalar = m->blocks[block] + i * whole->width;
        double value = whole->type == WRP_F32 ? *(const float *)scalar : *(const double *)scalar;
        /* Once something else is written there, it is no longer that total. */
        if (m->slacks[block] && m->slacks[block][i].value == value) slack[i] = m->slacks[block][i].slack;
        if (isfinite(value)) slack[i] = fmax(slack[i], stated->absolute + stated->relative * fabs(value));
    }
    return slack;
}
